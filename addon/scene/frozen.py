"""The bake that a frozen object keeps."""

from contextlib import suppress
from pathlib import Path

from bpy.types import Object

from ..errors import SuppleError
from ..takes import manifest, pc2
from . import playback


def cache(obj: Object) -> Path:
    path = playback.cache_file(obj)
    if path is None or not pc2.playable_frames(path):
        raise SuppleError(
            f'"{obj.name_full}" is to be frozen, but has no bake to keep. Bake it too, or set its State to Off.'
        )
    return path


def has_preroll(obj: Object) -> bool:
    return cache(obj).with_suffix(manifest.PREROLL_SUFFIX).is_file()


def first_frame(obj: Object, vertices: int, topology: str) -> int:
    """Of its cache, once that is known to fit the mesh."""
    path, played, baked = cache(obj), playback.current(obj), topology
    assert played
    with suppress(SuppleError):  # A stopped bake has no manifest, and a packing tool leaves it behind.
        parts = manifest.read(path.parent).shot.parts
        baked = next((part.topology for part in parts if manifest.cache_name(part.name) == path.name), topology)
    if pc2.Reader(path).vertices != vertices or baked != topology:
        raise SuppleError(
            f'"{obj.name_full}" is to be frozen, but its mesh has changed since its bake. Undo that, or bake it too.'
        )
    return round(played.first_frame)


def files(obj: Object, name: str) -> dict[str, Path]:
    """Each file of its bake, by the name that it gets in the next take."""
    path, stem = cache(obj), manifest.cache_name(name).removesuffix(manifest.CACHE_SUFFIX)
    return {
        stem + suffix: path.with_suffix(suffix) for suffix in manifest.SUFFIXES if path.with_suffix(suffix).is_file()
    }
