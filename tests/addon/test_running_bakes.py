"""A bake while it runs: polled as the window polls it, stopped, killed, saved and edited."""

import os
import signal
from pathlib import Path

import bpy
import numpy as np
import pytest

import supple
from supple.api import baking, status, upkeep
from supple.takes.cache import playable_frames

from . import scenes

TOO_MANY_FRAMES = 100_000  # Only the test can end such a bake.

pytestmark = pytest.mark.usefixtures("blend")


def start(frames=TOO_MANY_FRAMES):
    """Start a bake that differs from the default, and poll it until it plays some frames."""
    scene = bpy.context.scene
    scene.frame_end, scene.gravity.z = frames, 9.81
    bake = baking.Bake(scene)
    scenes.until(lambda: bake.poll() or (bake.progress().done > 6 and scenes.drop("Sheet", 6) < -0.1))
    return bake


def kill(bake):
    os.kill(bake.worker_pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    with pytest.raises(supple.BakeFailedError, match=r"failed after \d+ of 100000 frames") as raised:
        scenes.until(bake.poll)
    return raised.value


def test_polling_gives_the_same_bake_as_waiting(scene):
    scenes.key(scenes.floor(-0.05), "location", {1: 0, 30: 0.2}, index=2)
    scenes.bake(30)
    waited = scenes.cache_path("Sheet").read_bytes()
    bake = baking.Bake(scene, restart=True)
    bpy.data.objects["Sheet"].name = "Renamed meanwhile"
    report = scenes.until(bake.poll)
    assert scenes.cache_path("Renamed meanwhile").read_bytes() == waited
    assert report.solve_seconds > 0
    assert report.newton_iterations >= report.steps > 0
    assert sum(report.stage_seconds.values()) > 0
    assert 10e6 < report.peak_memory_bytes < 150e6  # This process, with Blender in it, is larger.


def test_a_stopped_bake_plays_until_it_is_discarded(scene):
    scenes.bake()
    files = scenes.snapshot(scenes.cache_path("Sheet").parents[1])
    bake = start()
    assert bake.progress().seconds_left > 0
    bake.stop()
    assert scenes.drop("Sheet", 6) < -0.1
    assert status.of(bpy.data.objects["Sheet"]).unfinished

    bpy.ops.supple.discard_unfinished()

    assert scenes.drop("Sheet", 6) > 0.1
    assert scenes.snapshot(upkeep.own_take(scene).folder.parent) == files


def test_a_killed_worker_leaves_its_frames_playing(blend):
    bake = start()
    error = kill(bake)
    assert str(bake.folder) in str(error)
    assert playable_frames(scenes.cache_path("Sheet")) >= bake.progress().done > 6
    assert scenes.drop("Sheet", 6) < -0.1
    scenes.load(scenes.save(blend.parent / "rescued" / "shot.blend"))
    assert scenes.drop("Sheet", 6) < -0.1
    assert scenes.bake(4).frames == 4
    assert upkeep.own_take(bpy.context.scene).unfinished() == []


def test_a_killed_worker_leaves_the_last_take_playing_and_its_own_frames_at_hand():
    scenes.bake()
    before = scenes.shown("Sheet", 6)
    kill(start())
    np.testing.assert_array_equal(scenes.shown("Sheet", 6), before)
    bpy.ops.supple.play_unfinished()
    assert scenes.drop("Sheet", 6) < -0.1


def test_bad_input_found_while_frames_play_brings_the_last_take_back(blend):
    floor = scenes.floor(-5)
    scenes.bake()
    files = scenes.snapshot(blend.parent)
    bake = start()
    bpy.data.objects.remove(floor)
    with pytest.raises(supple.SuppleError, match='"Floor" was deleted'):
        scenes.until(bake.poll)
    assert scenes.drop("Sheet", 6) > 0.1
    assert scenes.snapshot(blend.parent) == files


def test_a_file_saved_during_a_bake_points_at_the_take(blend):
    scenes.bake()
    bake = start()
    scenes.save(blend)
    assert scenes.drop("Sheet", 6) < -0.1
    scenes.load(blend)
    assert not bake.active
    assert scenes.drop("Sheet", 6) > 0.1


def test_save_as_during_a_bake_gives_the_result_to_the_new_file(scene, blend):
    scenes.bake()
    scenes.save(blend)
    scene.gravity.z = 9.81
    bake = baking.Bake(scene)
    copy = scenes.save(blend.with_name("copy.blend"))
    scenes.until(bake.poll)
    scenes.load(copy)
    assert scenes.drop("Sheet") < -0.1
    scenes.load(blend)
    assert scenes.drop("Sheet") > 0.1


def test_two_bakes_of_one_take_cannot_run_at_once(scene):
    bake = start()
    with pytest.raises(supple.SuppleError, match="Another bake is writing"):
        scenes.bake(3)
    assert bake.poll() is None
    supple.clear(scene)
    assert not bake.active
    assert not bake.folder.exists()


def test_a_solver_that_cannot_load_says_why(monkeypatch):
    monkeypatch.setenv("SUPPLE_INSTRUCTION_SET", "abacus")
    with pytest.raises(supple.BakeFailedError, match=r"cannot be loaded.*abacus"):
        scenes.bake()
    assert scenes.drop("Sheet") == 0


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads Linux's process table")
def test_the_solver_stays_out_of_blenders_process():
    bake = start()
    assert "solver_baseline" in Path(f"/proc/{bake.worker_pid}/maps").read_text()
    assert "solver_baseline" not in Path("/proc/self/maps").read_text()


@pytest.mark.parametrize("discard", [True, False])
@pytest.mark.parametrize("name_in_take", ["Sheet", "Old name"])
def test_the_last_take_plays_as_it_did_after_a_stopped_bake_with_another_start(scene, blend, name_in_take, discard):
    sheet = bpy.data.objects["Sheet"]
    sheet.name = name_in_take
    scenes.bake()
    before = scenes.shown(sheet, 4)
    sheet.name, scene.frame_start = "Sheet", 2
    start().stop()
    if discard:
        bpy.ops.supple.discard_unfinished()
    scenes.load(scenes.save(blend))
    np.testing.assert_array_equal(scenes.shown("Sheet", 4), before)
