"""A scene's takes by name: listing them, playing one, and going back to its settings."""

from contextlib import suppress

from bpy.types import Object, Scene

from ..errors import SuppleError
from ..scene import locations, playback, settings, world
from ..shot.description import Shot
from ..takes import manifest
from ..takes.manifest import cache_name
from ..takes.take import Take
from . import baking, showing, status


def names(scene: Scene) -> list[str]:
    """The oldest first."""
    found = []
    for take in locations.finished_takes(scene):
        with suppress(SuppleError):
            found.append(status.manifest_of(take).shot.take)
    return list(dict.fromkeys(found))


def _named(scene: Scene) -> Take | None:
    name = locations.take_folder_name(scene)
    return next((take for take in reversed(locations.finished_takes(scene)) if take.folder.name == name), None)


def _objects(scene: Scene, shot: Shot) -> dict[str, Object]:
    """By their names in the shot. One that was renamed is known by the file that it last played."""
    found = {obj.name_full: obj for obj in scene.objects}
    parts = {cache_name(part.name): part.name for part in shot.parts if part.cached}
    for obj in scene.objects:
        if cache_name(obj.name_full) not in parts and obj.supple.file_in_take in parts:
            found.setdefault(parts[obj.supple.file_in_take], obj)
    return found


def play(scene: Scene) -> None:
    """The take that the scene names. Until that is baked the last one goes on playing, for parts to be frozen."""
    with suppress(SuppleError):  # Baking and verifying explain a bad cache directory or manifest.
        if scene.session_uid not in baking.running and (take := _named(scene)):
            shot = manifest.read(take.folder).shot
            showing.show(scene, shot, take.folder, _objects(scene, shot))
            for obj, path in playback.cache_files(scene.objects):
                if path.parent != take.folder and path.parents[1] == take.folder.parent:
                    playback.play(obj, None)
    status.note(scene, None)


def restore_settings(scene: Scene) -> list[str]:
    """Those that the scene's take was baked with. Returns warnings."""
    take = _named(scene)
    if take is None:
        raise SuppleError(f'"{scene.name}" has no baked take "{world.take_name(scene)}". Choose one that is baked.')
    shot = manifest.read(take.folder).shot
    if not {"scene", "objects"} <= set(shot.settings):
        raise SuppleError(f'"{take.folder}" holds no settings. Bake it again.')
    warnings = settings.restore(scene, shot.settings, _objects(scene, shot))
    play(scene)
    return warnings
