"""Finds how much of an earlier bake still holds for a shot."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import SuppleError
from ..files import checksum
from ..shot.changes import Comparison, StoredShot
from ..shot.description import LOOKAHEAD
from ..takes import checkpoints, journal, manifest
from ..takes.checkpoints import Checkpoint, Maker
from . import caches


@dataclass(frozen=True)
class Resumption:
    folder: Path
    index: int  # Of the last frame that is kept, counted from the first of the pre-roll
    checkpoint: Checkpoint


def find(earlier: Iterable[Path], new: StoredShot, maker: Maker, warnings: list[str]) -> Resumption | None:
    """The furthest that any of the earlier bakes gets. It may wait for most of the shot to be sampled."""
    best = None
    for folder in sorted(earlier, key=checkpoints.indices, reverse=True):
        first, stop = best.index + 1 if best else 0, new.shot.preroll + new.shot.frames
        if indices := [index for index in checkpoints.indices(folder) if first <= index < stop]:
            with suppress(SuppleError, OSError):  # A fault of the new shot comes up again when it is solved.
                best = _find_in(folder, indices, new, maker, warnings) or best
    return best


def _whole(folder: Path, indices: list[int], warnings: list[str]) -> Iterator[Resumption]:
    """The latest first."""
    for index in reversed(indices):
        try:
            yield Resumption(folder, index, checkpoints.read(folder, index))
        except SuppleError as error:
            warnings.append(f"{error} Its frames were solved again.")


def _find_in(folder: Path, indices: list[int], new: StoredShot, maker: Maker, warnings: list[str]) -> Resumption | None:
    latest = next(_whole(folder, indices, warnings), None)
    if latest is None:
        return None
    # On one machine the least change counts, so that the bytes are those of a fresh bake.
    good = _unchanged(
        StoredShot.read(folder / manifest.SHOT), new, latest.index + 1, exact=latest.checkpoint.maker == maker
    )
    frames = zip(range(good), journal.read(folder), caches.read_frames(folder, new.shot), strict=False)
    sound = (caches.crcs(new.shot, index, frame) == entry["crcs"] for index, entry, frame in frames)
    good = next(index for index, is_sound in enumerate([*islice(sound, good), False]) if not is_sound)
    return (
        latest
        if latest.index < good
        else next(_whole(folder, [each for each in indices if each < good], warnings), None)
    )


def _unchanged(old: StoredShot, new: StoredShot, most: int, *, exact: bool) -> int:
    """How many frames the two shots solve alike."""

    def cast(stored: StoredShot) -> object:
        frozen = [
            name for name in stored.shot.frozen_files if name.endswith((manifest.CACHE_SUFFIX, manifest.PREROLL_SUFFIX))
        ]
        parts = [(part.name, part.frozen_from) for part in stored.shot.parts]
        return stored.shot.first_frame, parts, checksum(*(stored.folder / name for name in frozen))

    comparison = Comparison(old, new, {at: at for at in range(len(new.shot.parts))}, exact=exact)
    if cast(old) != cast(new) or any(comparison.of_set_up()):
        return 0
    # Even the pre-roll depends on the frames just after it, for the speed at which the shot is entered.
    first, preroll = new.shot.sampled_frames.start, new.shot.preroll
    change = next(comparison.of_animation(first, first + max(most, preroll + 1) + LOOKAHEAD), None)
    if change is None or change.frame is None:
        return most
    alike = change.frame - first - LOOKAHEAD
    return alike if alike > preroll else 0
