"""Bake the open shot, and record what Blender shows before and after."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

import supple
from readback import rest_surface

from .outfit import Outfit, reopened, save
from .recording import Cloth, Recording, Track


@dataclass(frozen=True)
class Bake:
    outfit: Outfit  # In the file as it was opened again
    recording: Recording
    warnings: list[str]
    wall_seconds: float
    solve_seconds: float
    frame_seconds: list[float]  # The solver's, for each frame after the first
    peak_memory_bytes: int


def _shown(obj: Object) -> np.ndarray:
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points, matrix = np.empty(3 * len(shown.data.vertices), dtype=np.float32), np.array(shown.matrix_world)
    shown.data.attributes["position"].data.foreach_get("vector", points)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def play(objects: list[Object], frames: range) -> list[np.ndarray]:
    """Each object's (frames, n, 3) poses. It leaves the scene on the first frame."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([_shown(obj) for obj in objects])
    bpy.context.scene.frame_set(frames[0])
    return [np.array(poses) for poses in zip(*rows, strict=True)]


def _record(outfit: Outfit, animated: list[np.ndarray], events: list) -> Recording:
    objects = [*(garment.object for garment in outfit.garments), *outfit.colliders]
    cloth, colliders = [], []
    for index, (obj, poses) in enumerate(zip(objects, play(objects, outfit.frames), strict=True)):
        modelled, triangles = rest_surface(obj)
        if index >= len(animated):
            colliders.append(Track(obj.name, triangles, poses, modelled if outfit.preroll else poses[0]))
            continue
        garment = outfit.garments[index]
        cloth.append(
            Cloth(
                obj.name,
                triangles,
                poses,
                start=modelled if outfit.preroll else animated[index][0],
                rest=modelled if garment.rest is None else garment.rest,
                animated=animated[index],
                pins=garment.pins,
                stitches=garment.stitches,
                thickness=obj.supple.contact.thickness,
                strain_limit=obj.supple.cloth.strain_limit,
            )
        )
    return Recording(outfit.frames, cloth, colliders, events)


def bake(outfit: Outfit, blend: Path) -> Bake:
    """The file is saved as `blend`, with its caches beside it, and is saved and reopened once it is baked."""
    animated = play([garment.object for garment in outfit.garments], outfit.frames)
    save(blend)
    start = time.perf_counter()
    report = supple.bake(bpy.context.scene)
    wall = time.perf_counter() - start
    outfit = reopened(outfit, blend)
    journal = max(blend.parent.rglob("journal.jsonl"), key=lambda path: path.stat().st_mtime)
    entries = [json.loads(line) for line in journal.read_text().splitlines()]
    return Bake(
        outfit,
        _record(outfit, animated, report.events),
        list(report.warnings),
        wall,
        report.solve_seconds,
        [entry["seconds"] for entry in entries if entry["frame"] > outfit.frames[0]],
        report.peak_memory_bytes,
    )
