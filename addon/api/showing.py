"""Points a scene's objects at the caches in a folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from bpy.types import Object, Scene

from ..scene import locations, playback, stack
from ..scene.playback import Playback
from ..shot.description import Shot
from ..takes.manifest import cache_name
from ..takes.take import Take


def _playbacks(scene: Scene, shot: Shot, folder: Path) -> dict[str, Playback]:
    """By part. The stretch is rounded as the modifier will store it."""
    paths = {part.name: folder / cache_name(part.name) for part in shot.parts if part.simulated}
    blend, stretch = locations.open_file(), float(np.float32(shot.time_stretch))
    return {
        name: Playback(locations.stored_path(scene, path, blend), shot.first_frame, stretch)
        for name, path in paths.items()
    }


def _by_name(scene: Scene) -> dict[str, Object]:
    return {obj.name_full: obj for obj in scene.objects}


def show(scene: Scene, shot: Shot, folder: Path, objects: Mapping[str, Object] | None = None) -> None:
    """`objects` maps part names to objects, for a caller that has followed them through renames."""
    objects = _by_name(scene) if objects is None else objects
    for name, wanted in _playbacks(scene, shot, folder).items():
        if name in objects:
            playback.play(objects[name], wanted)


def shows(scene: Scene, shot: Shot, folder: Path) -> bool:
    """Whether `show` would change nothing."""
    objects = _by_name(scene)
    return all(
        (played := playback.current(objects[name])) is not None
        and replace(played, filepath=wanted.filepath) == wanted  # One file can be spelled in two ways.
        and playback.cache_file(objects[name]) == folder / cache_name(name)
        and stack.is_playing(objects[name])
        for name, wanted in _playbacks(scene, shot, folder).items()
    )


def forget_missing(scene: Scene) -> None:
    """A part that was off has no file in the new take."""
    for obj, path in playback.cache_files(scene.objects):
        if not path.exists():
            playback.play(obj, None)


def repoint(obj: Object, filepath: str) -> None:
    """Play another file of the same part."""
    played = playback.current(obj)
    assert played
    playback.play(obj, replace(played, filepath=filepath))


def fall_back_to_takes(scene: Scene) -> None:
    """Leave any unfinished folder that is gone for the take that it was meant to become."""
    for obj, path in playback.cache_files(scene.objects):
        finished = Take.of(path.parent).folder / path.name
        if not path.exists() and finished.exists():
            repoint(obj, locations.stored_path(scene, finished, locations.open_file()))
