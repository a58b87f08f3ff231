"""Bake the blocks with Supple, or run a peer in its own environment. Then audit the result, and print JSON."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

import supple
from tests.characters.outfit import empty_file  # Its package also puts tests/shots on the path.

# isort: split
from crossings import crossing_pairs
from measures import volume
from meshes import Mesh, sheet
from readback import evaluated
from stage import add_mesh

from . import blocks


def _with_supple(options: argparse.Namespace, folder: Path) -> tuple[dict, np.ndarray]:
    empty_file()
    scene, objects = bpy.context.scene, []
    scene.render.fps, scene.frame_end = blocks.FPS, options.frames
    for block in blocks.blocks(options.scale):
        objects.append(add_mesh("Block", Mesh(block.own_nodes[block.surface], block.triangles)))
        objects[-1].matrix_world = block.matrix.T.tolist()
        objects[-1].supple.kind, flesh = "FLESH", objects[-1].supple.flesh
        flesh.youngs_modulus, flesh.poisson_ratio = blocks.YOUNGS_MODULUS, blocks.POISSON_RATIO
        flesh.density, flesh.stiffness_damping = blocks.DENSITY, blocks.DAMPING
        flesh.element_size = blocks.element_size(options.scale)
    add_mesh("Floor", sheet(6, 2)).supple.kind = "COLLIDER"
    for obj in scene.objects:
        obj.supple.contact.friction = blocks.FRICTION
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "blocks.blend"))
    began = time.perf_counter()
    report = supple.bake(scene)
    seconds = (time.perf_counter() - began) / (options.frames - 1)
    frames = []
    for frame in range(1, options.frames + 1):
        scene.frame_set(frame)
        frames.append([evaluated(obj).points for obj in objects])
    return {"wall_seconds_per_frame": seconds, "tetrahedra": sum(report.elements.values())}, np.array(frames)


def _with_peer(options: argparse.Namespace, folder: Path) -> tuple[dict, np.ndarray]:
    arguments = [f"--{name}={getattr(options, name)}" for name in ("scale", "frames", "steps")]
    command = [options.python, "-m", f"tests.peers.with_{options.solver}", folder / "frames.npy", *arguments]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    report = json.loads([line for line in output.splitlines() if line.startswith("{")][-1])
    count = sum(len(block.tetrahedra) for block in blocks.blocks(options.scale))
    return report | {"tetrahedra": count}, np.load(folder / "frames.npy")


def _audit(frames: np.ndarray, block: blocks.Block) -> dict:
    """`frames` holds each block's surface."""
    size = len(block.surface)
    triangles = np.vstack([block.triangles + size * index for index in range(frames.shape[1])])
    crossings = [len(crossing_pairs(each.reshape(-1, 3), triangles, np.arange(size * len(each)))) for each in frames]
    volumes = np.array([[volume(points, block.triangles) for points in each] for each in frames])
    return {
        "frames": len(frames),
        "frames_with_crossings": int(np.count_nonzero(crossings + (frames[..., 2] < 0).sum(axis=(1, 2)))),
        "most_crossings": max(crossings),
        "volume_ratio_min": (volumes / volumes[0]).min(),
        "volume_ratio_max": (volumes / volumes[0]).max(),
        "heights_at_end": frames[-1, :, :, 2].mean(axis=1).tolist(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.peers", description=__doc__)
    parser.add_argument("solver", choices=("supple", "superdex", "genesis"))
    parser.add_argument("--python", help="the Python that has the peer")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of tetrahedra")
    parser.add_argument("--frames", type=int, default=blocks.FRAMES)
    parser.add_argument("--steps", type=int, default=5, help="of a peer, in a frame")
    options = parser.parse_args()
    if options.solver != "supple" and not options.python:
        parser.error("a peer needs --python")
    supple.register()
    with tempfile.TemporaryDirectory() as folder:
        report, frames = (_with_supple if options.solver == "supple" else _with_peer)(options, Path(folder))
    print(json.dumps(report | _audit(frames, blocks.blocks(options.scale)[0])))


if __name__ == "__main__":
    main()
