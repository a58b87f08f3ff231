"""Clearing a bake, and choosing between a finished take and the frames of a bake that did not finish."""

from pathlib import Path

from bpy.types import Scene

from ..errors import SuppleError
from ..files import writing_to
from ..scene import locations, playback
from ..shot import description
from ..takes import manifest
from ..takes.take import Take
from . import baking, showing, status

_CURE = "Check the folder's permissions, and close whatever holds its files."


def own_take(scene: Scene) -> Take:
    return locations.take_for(scene, locations.open_file())


def clear(scene: Scene) -> None:
    if bake := baking.running.get(scene.session_uid):
        bake.stop()
    own = own_take(scene)
    for take in {own, *(each for each in locations.own_takes_played(scene) if each.folder.name == own.folder.name)}:
        with writing_to(take.folder, _CURE):
            take.delete()
    for obj, _ in playback.cache_files(scene.objects):
        playback.play(obj, None)
    status.note(scene, None)


def unfinished_folder(scene: Scene) -> Path | None:
    """The latest bake that was stopped or failed."""
    folders = [folder for folder in own_take(scene).unfinished() if any(folder.glob("*" + manifest.CACHE_SUFFIX))]
    return folders[-1] if folders else None


def play_unfinished(scene: Scene) -> None:
    folder = unfinished_folder(scene)
    if folder is None:
        raise SuppleError(f'"{scene.name}" has no unfinished bake. Bake it again.')
    showing.show(scene, description.read(folder / manifest.SHOT), folder)


def discard_unfinished(scene: Scene) -> None:
    """Go back to the last finished take, if there is one."""
    take = own_take(scene)
    with writing_to(take.folder, _CURE), take.locked():
        take.discard_unfinished()
    showing.fall_back_to_takes(scene)
    showing.forget_missing(scene)
