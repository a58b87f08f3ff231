"""Build a scene, bake it with default settings and audit it. The exit status is 1 if a check fails."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import supple

from . import assets, catalogue, contact_sheet, playback
from .judge import judge

_TILES = 5


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.characters", description=__doc__)
    parser.add_argument("scene", choices=catalogue.SCENES)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the vertex count of the tailored garments")
    parser.add_argument("--frames", type=int, metavar="N", help="bake N frames, and leave out the scene's own demands")
    parser.add_argument("--render", type=Path, metavar="FOLDER", help="write a contact sheet, SCENE.png, here")
    parser.add_argument("--show", type=int, nargs="+", metavar="FRAME", help="the frames of the contact sheet")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the baked file here")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    options = parser.parse_args()
    if options.frames is not None and options.frames < 2:
        parser.error("--frames must be at least 2")
    if not 0 < options.scale < np.inf:
        parser.error("--scale must be a positive number")
    return options


def _run(options: argparse.Namespace, folder: Path) -> dict:
    folder.mkdir(parents=True, exist_ok=True)
    outfit = catalogue.build(options.scene, folder, options.scale, options.frames)
    bake = playback.bake(outfit, folder / f"{options.scene}.blend")
    verdict = judge(bake.recording)
    unmet = [] if options.frames else catalogue.unmet(options.scene, bake.recording, verdict)
    if options.render:
        options.render.mkdir(parents=True, exist_ok=True)
        spread = np.linspace(outfit.frames[0], outfit.frames[-1], _TILES).round().astype(int).tolist()
        contact_sheet.render(bake.outfit, options.show or spread, options.render / f"{options.scene}.png")
    steps = outfit.preroll + len(outfit.frames) - 1
    return {
        "shot": options.scene,
        "vertices": sum(len(cloth.start) for cloth in bake.recording.cloth),
        "frames": len(outfit.frames),
        "wall_seconds_per_frame": bake.wall_seconds / steps,
        "solve_seconds_per_frame": bake.solve_seconds / steps,
        "mean_frame_seconds": float(np.mean(bake.frame_seconds)),
        "slowest_frame_seconds": max(bake.frame_seconds),
        "peak_memory_bytes": bake.peak_memory_bytes,
        "given_crossings": verdict.given_crossings,
        "warnings": bake.warnings,
        "excused": verdict.notes,
        "faults": verdict.faults + unmet,
    }


def _describe(result: dict) -> str:
    heading = (
        "{shot}: {vertices} vertices, {frames} frames, {given_crossings} pairs cross at the start. "
        "{wall_seconds_per_frame:.3f} s/frame (solver {solve_seconds_per_frame:.3f}, "
        "slowest frame {slowest_frame_seconds:.2f} s)"
    )
    labels = {"warnings": "warning", "excused": "excused", "faults": "FAILED"}
    lines = [f"  {label}: {line}" for name, label in labels.items() for line in result[name]]
    return "\n".join([heading.format(**result), *lines, *([] if result["faults"] else ["  passed"])])


def main() -> int:
    options = _parse()
    supple.register()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            result = _run(options, options.keep or Path(scratch))
    except assets.MissingAssetError as error:
        print(json.dumps({"skipped": str(error)}) if options.json else f"error: {error}")
        return 2
    print(json.dumps(result) if options.json else _describe(result))
    return int(bool(result["faults"]))


if __name__ == "__main__":
    sys.exit(main())
