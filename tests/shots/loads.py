"""Bake `drape` made heavy in one way, with Supple, and print JSON. Needs the `bpy` module."""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

import limits
import meshes
import supple
import with_supple
from audit import audit_shot
from shots import FPS, Shot
from stage import add_hook, add_mesh, ease, key


def with_dense_sphere(shot: Shot, triangles: int, deforms: bool) -> Shot:
    """If it `deforms`, a hook sways its upper half."""
    sphere, mesh = shot.colliders[0].object, meshes.ball(0.25, round((triangles / 12) ** 0.5))
    donor = add_mesh("Donor", mesh)
    sphere.data = donor.data
    bpy.data.objects.remove(donor)
    if deforms:
        bpy.context.view_layer.update()
        hook = add_hook(sphere, "Sway", (0, 0, 0), ease(mesh.points[:, 2], -0.1, 0.25))
        hook.parent = sphere
        key(hook, "location", 0, 0.08 * np.sin(2 * np.pi * (np.array(shot.frames) - 1) / FPS))
    return shot


def lengthened(shot: Shot, frames: int) -> Shot:
    """The sphere goes to and fro under the sheet all the while."""
    shot = replace(shot, frames=range(1, frames + 1))
    key(shot.colliders[0].object, "location", 0, 0.05 * np.sin(2 * np.pi * np.arange(frames) / FPS))
    bpy.context.scene.frame_end = frames
    return shot


def main() -> None:
    parser = argparse.ArgumentParser(prog="loads.py", description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--frames", type=int, help="bake only the first N frames")
    parser.add_argument("--length", type=int, metavar="N", help="keep it moving for N frames")
    parser.add_argument("--triangles", type=int, metavar="N", help="give the sphere about N")
    parser.add_argument("--deforms", action="store_true", help="with --triangles, deform the sphere too")
    parser.add_argument("--audit", action="store_true", help="audit every sixth frame")
    args = parser.parse_args()
    supple.register()
    shot = with_supple.build("drape", args.scale, args.frames)
    if args.triangles:
        shot = with_dense_sphere(shot, args.triangles, args.deforms)
    if args.length:
        shot = lengthened(shot, args.length)
    report = {"vertices": len(shot.cloth[0].object.data.vertices), "frames": len(shot.frames), "faults": []}
    with tempfile.TemporaryDirectory() as scratch:
        report |= with_supple.bake(shot, Path(scratch, "shot.blend"))
        if args.audit:
            report["faults"] = limits.faults(shot, audit_shot(shot, shot.frames[::6]))
    print(json.dumps(report))


if __name__ == "__main__":
    main()
