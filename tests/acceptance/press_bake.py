"""Runs inside Blender's window: clicks Bake, watches frames arrive, presses Esc, and prints what it saw as JSON."""

import json
import os
import struct
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy

PATIENCE_SECONDS = 120  # Only so that a failure ends


def xdotool(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True)


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        yield 0.1


def hovered_command(window, area, region):
    with bpy.context.temp_override(window=window, area=area, region=region):
        if not bpy.ops.ui.copy_python_command_button.poll():
            return ""
        bpy.ops.ui.copy_python_command_button()
    return bpy.context.window_manager.clipboard


def hover_over_bake(window, area):
    """Blender does not tell where it draws a button, so go down the tab, a page at a time, and ask each one."""
    region = next(region for region in area.regions if region.type == "WINDOW")
    for _page in range(4):
        for y in range(region.y + region.height - 4, region.y, -14):
            xdotool("mousemove", window.x + region.x + region.width // 4, window.height - y)
            yield 0.05
            if hovered_command(window, area, region).startswith("bpy.ops.supple.bake("):
                return
        xdotool("key", "Next")
        yield 0.5
    raise LookupError("the Physics tab has no Bake button")


def cached_frames(sheet):
    """The count in the header of the file that the sheet plays."""
    for modifier in sheet.modifiers:
        if modifier.type == "MESH_CACHE" and (path := Path(bpy.path.abspath(modifier.filepath))).is_file():
            with path.open("rb") as file:
                return struct.unpack("<28xi", file.read(32))[0]
    return 0


def lowest_shown(sheet):
    return min(vertex.co.z for vertex in sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)


def child_processes():
    return Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()


def steps():
    """Each yield hands the window that many seconds, so every step after one shows that it is live."""
    window, sheet = bpy.context.window_manager.windows[0], bpy.data.objects["Sheet"]
    bpy.context.view_layer.objects.active = sheet
    area = max(window.screen.areas, key=lambda area: area.width * area.height)
    area.type = "PROPERTIES"
    yield 1.0
    area.spaces.active.context = "PHYSICS"
    yield 1.0
    yield from hover_over_bake(window, area)
    rest = lowest_shown(sheet)

    xdotool("click", 1)
    yield from wait_until(lambda: window.modal_operators, "the bake starts")
    yield from wait_until(lambda: lowest_shown(sheet) < rest - 0.1, "the window shows the sheet falling")
    first = cached_frames(sheet)
    yield from wait_until(lambda: cached_frames(sheet) > first, "more frames arrive")
    seen = {"running": [operator.bl_idname for operator in window.modal_operators], "workers": len(child_processes())}

    xdotool("key", "Escape")
    yield from wait_until(lambda: not window.modal_operators, "Esc stops the bake")
    yield from wait_until(lambda: not child_processes(), "the worker ends")
    bpy.context.scene.frame_set(first)
    print(json.dumps(seen | {"frames_kept": cached_frames(sheet), "fall": rest - lowest_shown(sheet)}), flush=True)
    bpy.ops.wm.quit_blender()


def next_step():
    try:
        return next(script, None)
    except Exception:  # noqa: BLE001  Blender would print it and leave the window open for ever.
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)


script = steps()
bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(next_step, first_interval=1.0)
