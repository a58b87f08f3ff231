"""What there is to say about an object's bake. It is asked on every redraw, so it reads little."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bpy.types import Object

from ..errors import SuppleError
from ..scene import playback
from ..takes import manifest, pc2
from ..takes.take import Take


@dataclass(frozen=True)
class Status:
    text: str
    unfinished: bool = False
    missing: bool = False
    warnings: tuple[str, ...] = ()


def of(obj: Object) -> Status:
    played, path = playback.current(obj), playback.cache_file(obj)
    if played is None or path is None:
        return Status("Not baked")
    frames, first = pc2.playable_frames(path), round(played.first_frame)
    if not frames:
        return Status("The cache is missing or damaged. Bake again.", missing=True)
    span = f"frames {first} to {first + frames - 1}"
    if Take.of(path.parent).folder != path.parent:
        return Status(f"Unfinished: {span}", unfinished=True)
    warnings: tuple[str, ...] = ()
    with suppress(OSError):  # A packing tool copies the caches alone.
        warnings = _warnings(path.parent, (path.parent / manifest.MANIFEST).stat().st_mtime_ns)
    return Status(f"Baked: {span}", warnings=warnings)


@lru_cache(maxsize=8)
def _warnings(folder: Path, _modified: int) -> tuple[str, ...]:
    try:
        return tuple(manifest.read(folder).report.warnings)
    except SuppleError as error:
        return (str(error),)
