"""Opens a .blend file for a command, and saves it only when that is needed and safe."""

import os
import tempfile
from argparse import Namespace
from contextlib import ExitStack, nullcontext
from pathlib import Path

import bpy
from bpy.types import Scene

from ..api import handlers, showing
from ..errors import BakeFailedError, SuppleError
from ..files import writing_to
from ..scene import locations
from ..shot.description import Shot
from ..takes.take import Take
from . import overrides
from .console import Console


class BlendFile:
    def __init__(self, options: Namespace) -> None:
        self._path = _open(options.blend, options.trust_scripts)
        self._series = tuple(bpy.data.version[:2])
        self._save_as: Path | None = options.save_as
        self._shares_take: bool = options.share_take
        self.scene = _choose_scene(options.scene, self._path)
        self._overrides = ExitStack()
        self._needs_saving = overrides.apply(self.scene, options, self._overrides) or bool(self._save_as)

    def plan_to_play(self, shot: Shot) -> Take:
        """The take to fill. Refuses now, not after a long bake, a file that could not be made to play it."""
        target = self._save_as or self._path
        take = locations.take_for(self.scene, self._path if self._shares_take else target)
        self._needs_saving |= not showing.shows(self.scene, shot, take.folder)
        if not self._needs_saving:
            return take
        if target == self._path and self._series != bpy.app.version[:2]:
            saved, running = ("{}.{}".format(*version) for version in (self._series, bpy.app.version))
            raise SuppleError(
                f'"{target}" was saved by Blender {saved}, and Blender {running} would have to rewrite it to play '
                f"the bake. Use Blender {saved}, or pass --save-as with another path."
            )
        with writing_to(target, "Pass --save-as with a file that you can write to."):
            if target.is_dir() or (target.exists() and not os.access(target, os.W_OK)):
                raise PermissionError("it is a folder, or read-only")
            tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
        return take

    def save(self, console: Console) -> None:
        """A copy keeps the command line's settings, since they describe its bake. The original never takes them."""
        if not self._needs_saving:
            return
        target = self._save_as or self._path
        if not self._save_as:
            self._overrides.close()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with handlers.sharing_takes(target) if self._shares_take else nullcontext():
                bpy.ops.wm.save_as_mainfile(filepath=str(target))
        except (OSError, RuntimeError) as error:
            cause = f'The take is complete, but "{target}" could not be saved: {str(error).strip()}.'
            raise BakeFailedError(f"{cause} Pass --save-as with another path.") from error
        console.say(f'Saved "{target}".')


def _open(path: Path | None, trust_scripts: bool) -> Path:
    """With no path, use the file that Blender was started with."""
    already_open = locations.open_file() if path is None else None
    path = path or already_open
    if path is None:  # Blender runs a command even when its file is missing.
        raise SuppleError("No .blend file is open. Check the path in `blender -b SHOT.blend -c supple ...`.")
    if not path.is_file():
        raise SuppleError(f'There is no file "{path}". Check the path.')
    if trust_scripts or not already_open:
        try:
            bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=trust_scripts)
        except RuntimeError as error:
            raise SuppleError(f'Cannot open "{path}": {str(error).strip()}. Give a .blend file.') from error
    return path


def _choose_scene(name: str | None, path: Path) -> Scene:
    if name is None:
        return bpy.context.scene
    if name not in bpy.data.scenes:
        names = ", ".join(f'"{scene.name}"' for scene in bpy.data.scenes)
        raise SuppleError(f'"{path}" has no scene "{name}". Choose one of {names}.')
    return bpy.data.scenes[name]
