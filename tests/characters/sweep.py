"""Bake and audit a range of rough shots. The exit status is 1 if one fails, or too few starting tangles are freed."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import supple

from . import contact_sheet, playback, rough
from .judge import judge

LEAST_FREED = 0.95
_PATIENCE = 120  # Seconds for a shot that should take one or two


class Outcome(NamedTuple):
    faults: list[str]
    tangles: int = 0  # Pairs of objects that start through each other; an object and itself is a pair.
    left_at_start: int = 0
    left_at_end: int = 0
    seconds: float = 0.0


def try_seed(seed: int, folder: Path, render: Path | None = None) -> Outcome:
    outfit = rough.build(seed)
    bake = playback.bake(outfit, folder / f"rough{seed}.blend")
    verdict = judge(bake.recording)
    if render:
        contact_sheet.render(bake.outfit, outfit.frames[::4], render / f"rough{seed}.png")
    first, last = (verdict.tangles_left.get(outfit.frames[index], verdict.tangles) for index in (0, -1))
    return Outcome(verdict.faults, len(verdict.tangles), len(first), len(last), bake.wall_seconds)


def _give_up(*_: object) -> None:
    raise TimeoutError(f"no result in {_PATIENCE} s")


def _survive(seed: int, options: argparse.Namespace) -> Outcome:
    signal.alarm(_PATIENCE)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return try_seed(seed, options.keep or Path(scratch), options.render)
    except Exception as error:  # noqa: BLE001  # A crash is one more result of the sweep.
        return Outcome([f"{type(error).__name__}: {error}"])
    finally:
        signal.alarm(0)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.characters.sweep", description=__doc__)
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--render", type=Path, metavar="FOLDER", help="write a contact sheet of each shot here")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the baked files here")
    options = parser.parse_args()
    if options.first < 0 or options.count < 1:
        parser.error("seeds start at 0, and --count at 1")
    for folder in filter(None, (options.render, options.keep)):
        folder.mkdir(parents=True, exist_ok=True)
    supple.register()
    signal.signal(signal.SIGALRM, _give_up)
    outcomes = {}
    for seed in range(options.first, options.first + options.count):
        outcomes[seed] = outcome = _survive(seed, options)
        for fault in outcome.faults:
            print(f"seed {seed} FAILED: {fault}", flush=True)
        if outcome.left_at_end:
            print(f"seed {seed}: {outcome.left_at_end} of {outcome.tangles} starting tangles are left", flush=True)
    faults, tangles, at_start, at_end, seconds = zip(*outcomes.values(), strict=True)
    failed = [seed for seed, each in zip(outcomes, faults, strict=True) if each]
    by_first, by_last = (1 - sum(left) / max(sum(tangles), 1) for left in (at_start, at_end))
    print(f"{len(failed)} of {len(outcomes)} shots failed: {failed}")
    print(
        f"Of {sum(tangles)} starting tangles, {by_first:.1%} are freed on the first frame and {by_last:.1%} on the last"
    )
    slowest = max(outcomes, key=lambda seed: outcomes[seed].seconds)
    print(f"Baking took {sum(seconds):.0f} s, and at most {max(seconds):.1f} s (seed {slowest})")
    return int(bool(failed) or by_last < LEAST_FREED)


if __name__ == "__main__":
    sys.exit(main())
