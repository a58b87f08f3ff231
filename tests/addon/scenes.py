"""Small scenes, and ways to see what Blender plays."""

import json
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np

import meshes
import supple
from readback import evaluated
from stage import add_group, add_mesh

FRAMES = 6
HUNG_SECONDS = 120  # Only so that a failure ends


def reset(frames=FRAMES):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.render.fps = 1, frames, 24
    return scene


def part(name, mesh, kind):
    obj = add_mesh(name, mesh)
    obj.supple.kind = kind
    return obj


def cloth(name="Sheet", size=0.4, side=6, z=0.0):
    return part(name, meshes.sheet(size, side).moved(0, 0, z), "CLOTH")


def flesh(name="Blob", radius=0.1, z=0.0):
    obj = part(name, meshes.ball(radius, 3).moved(0, 0, z), "FLESH")
    obj.supple.flesh.element_size = 0.6 * radius
    return obj


def floor(z=0.0):
    return part("Floor", meshes.sheet(4, 2).moved(0, 0, z), "COLLIDER")


def from_faces(name, points, faces, kind="CLOTH", edges=()):
    data = bpy.data.meshes.new(name)
    data.from_pydata(np.asarray(points).tolist(), edges, faces)
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.supple.kind = kind
    return obj


def modelled(obj):
    return np.array([vertex.co for vertex in obj.data.vertices])


def pin(obj, weights):
    obj.supple.pin_group = add_group(obj, "Pin", np.asarray(weights))


def key(target, path, values, index=-1):
    """Key a property at the frames that `values` maps."""
    for frame, value in values.items():
        if index < 0:
            setattr(target, path, value)
        else:
            getattr(target, path)[index] = value
        target.keyframe_insert(path, index=index, frame=frame)


def grow_at(obj, frame):
    """Change the vertex count from that frame on, above any simulation."""
    modifier = obj.modifiers.new("Array", "ARRAY")
    obj.modifiers.move(len(obj.modifiers) - 1, 0)
    key(modifier, "count", {frame - 1: 1, frame: 2})
    return modifier


def bake(frames=None):
    if frames:
        bpy.context.scene.frame_end = frames
    return supple.bake(bpy.context.scene)


def shown(obj, frame=None):
    """World positions on a frame, by default the last."""
    scene = bpy.context.scene
    frame = scene.frame_end if frame is None else frame
    scene.frame_set(int(frame // 1), subframe=frame % 1)
    return evaluated(bpy.data.objects[obj] if isinstance(obj, str) else obj).points


def motion(obj):
    scene = bpy.context.scene
    return np.array([shown(obj, frame) for frame in range(scene.frame_start, scene.frame_end + 1)])


def drop(obj, frame=None):
    """How far below z = 0 the middle of the object is."""
    return -shown(obj, frame)[:, 2].mean()


def cache_path(obj):
    obj = bpy.data.objects[obj] if isinstance(obj, str) else obj
    return Path(bpy.path.abspath(obj.modifiers["Supple"].filepath)).resolve()


def save(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)
    return path


def load(path, **options):
    bpy.ops.wm.open_mainfile(filepath=str(path), **options)
    return bpy.context.scene


def snapshot(folder):
    """Everything under a folder: the bytes of each file, and None for each folder."""
    return {path: path.read_bytes() if path.is_file() else None for path in Path(folder).rglob("*")}


def until(condition):
    deadline = time.monotonic() + HUNG_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def python(code, *arguments):
    """Run code in a new process, and return the JSON that it prints."""
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(next(line for line in done.stdout.splitlines() if line.startswith("[")))


_PLAY = """
import json, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
assert "supple" not in sys.modules and not hasattr(bpy.types.Object, "supple")
bpy.context.scene.frame_set(int(sys.argv[3]))
obj = bpy.data.objects[sys.argv[2]].evaluated_get(bpy.context.evaluated_depsgraph_get())
points = [list(obj.matrix_world @ vertex.co) for vertex in obj.data.vertices]
print(json.dumps([points, len(obj.data.polygons), bpy.utils.blend_paths(absolute=True)]), flush=True)
"""


def played_without_supple(path, name, frame):
    """The points, the face count and the external files that a plain Blender finds."""
    points, faces, files = python(_PLAY, path, name, frame)
    return np.array(points), faces, [Path(file).resolve() for file in files]
