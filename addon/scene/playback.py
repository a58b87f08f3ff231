"""What each object plays, as told by its Mesh Cache modifier."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Object

from ..takes.take import Take
from . import stack


@dataclass(frozen=True)
class Playback:
    filepath: str  # As the modifier stores it
    first_frame: float
    time_stretch: float


def current(obj: Object) -> Playback | None:
    cache = stack.cache_modifier(obj)
    if cache is None or not stack.has_file(cache):
        return None
    return Playback(cache.filepath, cache.frame_start, cache.frame_scale)


def play(obj: Object, playback: Playback | None) -> None:
    """Point an object at a cache, or at none."""
    stack.arrange(obj)
    point(obj, playback or Playback("", 0, 1))
    stack.arrange(obj)


def point(obj: Object, playback: Playback) -> None:
    """The same, without adding, moving or enabling a modifier."""
    if obj.is_editable and (cache := stack.cache_modifier(obj)):
        stack.set_file(obj, playback.filepath)
        cache.frame_start, cache.frame_scale = playback.first_frame, playback.time_stretch


def cache_file(obj: Object) -> Path | None:
    playback = current(obj)
    if playback is None:
        return None
    return Path(os.path.normpath(bpy.path.abspath(bpy.path.native_pathsep(playback.filepath), library=obj.library)))


def cache_files(objects: Iterable[Object]) -> Iterator[tuple[Object, Path]]:
    """The objects that point at a cache, each with its file."""
    return ((obj, path) for obj in list(objects) if (path := cache_file(obj)))


def takes_played(objects: Iterable[Object]) -> set[Take]:
    return {Take.of(path.parent) for _, path in cache_files(objects)}
