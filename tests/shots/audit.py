"""Judge what Blender's evaluated meshes show, frame by frame, whichever solver moved them."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

sys.path.insert(0, str(Path(__file__).resolve().parent))  # Blender's -P does not.

from cli import script_args
from crossings import crossing_pairs
from measures import closed_islands, components, principal_stretch, volume
from readback import Surface, evaluated, loose_edges, pinned_vertices, rest_surface, rig_positions, split_as_at_rest
from shots import Shot

Report = dict[str, Any]
Pick = Callable[[list[float]], float]

CROSSINGS = ("crossings_self", "crossings_between", "crossings_collider")
END_FRAMES = 6  # The speed at the end is taken over this many steps.


class _Part:
    """What one simulated object is compared with."""

    def __init__(self, obj: Object, pin_group: str | None, frames: list[int]) -> None:
        self.name = obj.name
        self.rest = rest_surface(obj)
        self.seams = loose_edges(obj.data)
        self.welds = components(len(self.rest.points), self.seams)
        self.islands = closed_islands(self.rest.triangles, self.welds)
        self.pins = pinned_vertices(obj, pin_group)
        self.targets = rig_positions(obj, self.pins, frames)

    def volumes(self, surface: Surface) -> np.ndarray:
        points, triangles = surface.points, self.welds[surface.triangles]
        return np.array([volume(points, triangles[mask[triangles[:, 0]]]) for mask in self.islands])

    def measure(self, surface: Surface, frame: int) -> Report:
        points = surface.points
        if len(points) != len(self.rest.points):
            raise ValueError(f"{self.name}: a modifier changes the vertex count; turn it off to audit")
        stretch = principal_stretch(self.rest.points, points, surface.triangles)
        volumes = self.volumes(surface)
        # Flat panels enclose nothing before they are sewn, so they get a volume but no ratio.
        ratios = [] if len(self.seams) else volumes / self.volumes(self.rest)
        return {
            "stretch_max": _worst(max, stretch),
            "stretch_p99": _worst(lambda values: np.percentile(values, 99), stretch),
            "volume": _worst(sum, volumes),
            "volume_ratio_min": _worst(min, ratios),
            "volume_ratio_max": _worst(max, ratios),
            "seam_gap": _worst(max, _lengths(points[self.seams[:, 0]] - points[self.seams[:, 1]])),
            "pin_error": _worst(max, _lengths(points[self.pins] - self.targets[frame])),
            "lowest_z": _worst(min, points[:, 2]),
        }


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1)


def _worst(pick: Pick, values: ArrayLike) -> float | None:
    """Apply `pick` to the finite values; None if there are none."""
    values = np.asarray(values, dtype=float)
    values = values[np.isfinite(values)]
    return float(pick(values.tolist())) if len(values) else None


def _merge(rows: Sequence[Report], **picks: Pick) -> Report:
    return {name: _worst(pick, [row[name] for row in rows]) for name, pick in picks.items()}


def _count_crossings(parts: list[_Part], surfaces: list[Surface]) -> Report:
    """`surfaces` holds the parts first and the colliders after them."""
    starts = np.cumsum([0] + [len(surface.points) for surface in surfaces])
    welds = np.arange(starts[-1])
    for part, start, end in zip(parts, starts, starts[1:], strict=False):
        welds[start:end] = part.welds + start
    points = np.concatenate([surface.points for surface in surfaces])
    triangles = np.concatenate([surface.triangles + start for surface, start in zip(surfaces, starts, strict=False)])
    owner = np.repeat(np.arange(len(surfaces)), [len(surface.triangles) for surface in surfaces])
    first, second = np.sort(owner[crossing_pairs(points, triangles, welds)], axis=1).T
    simulated = second < len(parts)
    kinds = (simulated & (first == second), simulated & (first != second), ~simulated & (first < len(parts)))
    return {name: int(kind.sum()) for name, kind in zip(CROSSINGS, kinds, strict=True)}


def audit(
    parts: Sequence[Object],
    colliders: Sequence[Object] = (),
    frames: Iterable[int] | None = None,
    pin_groups: Mapping[str, str | None] | None = None,
) -> Report:
    """Play `frames` (default: the scene's range) and report the worst of each measure.

    `pin_groups` maps object names to vertex group names. Lengths are in metres; a measure
    that does not apply is None.
    """
    scene = bpy.context.scene
    frames = list(range(scene.frame_start, scene.frame_end + 1) if frames is None else frames)
    if not parts or not frames:
        raise ValueError("an audit needs at least one part and one frame")
    scene.frame_set(frames[0])
    judged = [_Part(obj, (pin_groups or {}).get(obj.name), frames) for obj in parts]
    worst = {"stretch_max": max, "stretch_p99": max, "volume_ratio_min": min, "volume_ratio_max": max}
    worst.update(pin_error=max, lowest_z=min)

    rows, history = [], []
    for frame in frames:
        scene.frame_set(frame)
        drawn = [evaluated(obj) for obj in (*parts, *colliders)]
        surfaces = [split_as_at_rest(obj, shown) for obj, shown in zip((*parts, *colliders), drawn, strict=True)]
        measured = [part.measure(surface, frame) for part, surface in zip(judged, surfaces, strict=False)]
        history.append(np.concatenate([surface.points for surface in surfaces[: len(parts)]]))
        row = {"frame": frame, "nan": not np.isfinite(history[-1]).all()}
        row["crossings_as_drawn"] = sum(_count_crossings(judged, drawn).values())
        rows.append(row | _count_crossings(judged, surfaces) | _merge(measured, seam_gap=max, volume=sum, **worst))

    path = np.array(history)
    ends = np.cumsum([len(part.rest.points) for part in judged])
    moved = np.split(_lengths(path - path[0]), ends[:-1], axis=1)
    seconds = np.diff(frames) * scene.render.fps_base / scene.render.fps
    speed = (_lengths(np.diff(path, axis=0)) / seconds[:, None])[-END_FRAMES:]
    return {
        "frames": len(frames),
        "vertices": int(ends[-1]),
        "frames_with_nan": sum(row["nan"] for row in rows),
        "frames_with_crossings": sum(any(row[name] for name in CROSSINGS) for row in rows),
        **{name: max(row[name] for row in rows) for name in (*CROSSINGS, "crossings_as_drawn")},
        **_merge(rows, **worst),
        "volume_end": rows[-1]["volume"],
        "seam_gap_end": rows[-1]["seam_gap"],
        "travel": {part.name: _worst(max, each.mean(axis=1)) for part, each in zip(judged, moved, strict=True)},
        "rms_speed_end": _worst(lambda squares: np.mean(squares) ** 0.5, speed**2),
        "per_frame": rows,
    }


def audit_shot(shot: Shot, frames: Iterable[int] | None = None) -> Report:
    """Audit every part of a shot against its colliders and pins."""
    return audit(
        [part.object for part in shot.parts],
        [collider.object for collider in shot.colliders],
        shot.frames if frames is None else frames,
        {part.object.name: part.pin_group for part in shot.parts},
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="audit.py", description=__doc__)
    parser.add_argument("blend", nargs="?", type=Path)
    parser.add_argument("--parts", nargs="+", default=[], metavar="OBJECT")
    parser.add_argument("--colliders", nargs="+", default=[], metavar="OBJECT")
    parser.add_argument("--pin-group", help="vertex group that holds the pins, on the parts that have it")
    parser.add_argument("--frames", nargs=2, type=int, metavar=("FIRST", "LAST"))
    parser.add_argument("--per-frame", action="store_true", help="also print every frame's measures")
    parser.add_argument("--self-check", action="store_true", help="test the audit on planted faults")
    args = parser.parse_args(script_args())
    if args.self_check:
        import audit_check

        audit_check.main()
        return
    if not args.blend or not args.blend.is_file() or not args.parts:
        parser.error("give an existing .blend file and --parts, or --self-check")
    bpy.ops.wm.open_mainfile(filepath=str(args.blend.resolve()))
    objects = {obj.name: obj for obj in bpy.context.scene.objects if obj.type == "MESH"}
    if missing := [name for name in args.parts + args.colliders if name not in objects]:
        parser.error(f"no mesh object named {', '.join(missing)}")
    pins = {name: args.pin_group for name in args.parts if args.pin_group in objects[name].vertex_groups}
    if args.pin_group and not pins:
        parser.error(f"no part has a vertex group named {args.pin_group}")
    frames = range(args.frames[0], args.frames[1] + 1) if args.frames else None
    report = audit([objects[name] for name in args.parts], [objects[name] for name in args.colliders], frames, pins)
    if not args.per_frame:
        del report["per_frame"]
    print(json.dumps(report))


if __name__ == "__main__":
    main()
