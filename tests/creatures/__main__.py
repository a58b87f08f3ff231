"""Build a scene of rigged flesh, bake it with default settings, and measure it beside its plain animation."""

import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import supple
from tests.characters import assets
from tests.characters.outfit import empty_file

from . import human, made, models, picture
from .creature import Bake, bake

SCENES = {
    "body": human.jumper,
    "belly": human.belly,
    "stop": human.sudden_stop,
    "elbow": human.elbow,
    "walker": models.walker,
    "scarf": models.walker_in_a_scarf,
    "fox": models.fox,
    "blanket": models.fox_in_a_blanket,
    "hand": models.hand,
    "ear": made.ear,
    "limb": made.limb,
    "jointed": made.jointed,
    "rammed": made.rammed,
    "arms_in_trunk": partial(human.trespasser, "arm"),
    "legs_through": partial(human.trespasser, "leg"),
    **{f"dropped_{name}": partial(models.dropped, name) for name in ("fox", "hand", "spot")},
}
_TILES = 5


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.creatures", description=__doc__)
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("--element-size", type=float, default=0, metavar="M", help="0 lets the solver choose")
    parser.add_argument("--frames", type=int, metavar="N", help="bake only the first N frames")
    parser.add_argument("--render", type=Path, metavar="FOLDER", help="write SCENE.png here, with the animation on top")
    parser.add_argument("--show", type=int, nargs="+", metavar="FRAME", help="the frames of that picture")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the baked file here")
    parser.add_argument("--json", action="store_true", help="print the result as one line")
    options = parser.parse_args()
    if options.frames is not None and options.frames < 2:
        parser.error("--frames must be at least 2")
    return options


def _measures(baked: Bake) -> dict:
    body, report = baked.body, baked.report
    steps = len(body.shown) - 1
    swell = body.volumes(body.shown) / body.volumes(body.animated)
    return {
        "vertices": len(body.modelled),
        "frames": len(body.shown),
        "elements": report.elements,
        "wall_seconds_per_frame": baked.wall_seconds / steps,
        "solve_seconds_per_frame": report.solve_seconds / steps,
        "peak_memory_bytes": report.peak_memory_bytes,
        "largest_lag": float(body.lag.max()),
        "volume_against_animation": [float(swell.min()), float(swell.max())],
        "most_crossings_as_animated": max(map(len, body.self_crossings(body.animated))),
        "most_crossings": max(map(len, body.self_crossings(body.shown))),
        "warnings": list(report.warnings),
    }


def _run(options: argparse.Namespace, folder: Path) -> dict:
    folder.mkdir(parents=True, exist_ok=True)
    empty_file()
    creature = SCENES[options.scene]().first(options.frames)
    creature.body.supple.flesh.element_size = options.element_size
    baked = bake(creature, folder / f"{options.scene}.blend")
    if options.render:
        options.render.mkdir(parents=True, exist_ok=True)
        spread = np.linspace(creature.frames[0], creature.frames[-1], _TILES).round().astype(int).tolist()
        picture.render(creature, baked, options.show or spread, options.render / f"{options.scene}.png")
    return {"shot": options.scene, **_measures(baked)}


def main() -> int:
    options = _parse()
    supple.register()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            result = _run(options, options.keep or Path(scratch))
    except assets.MissingAssetError as error:
        print(json.dumps({"skipped": str(error)}) if options.json else f"error: {error}")
        return 2
    print(json.dumps(result, indent=None if options.json else 2))
    return 0


if __name__ == "__main__":
    sys.exit(main())
