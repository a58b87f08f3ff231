"""Supple: cloth and flesh for Blender.

The worker and `supple solve` import this package without Blender, so `bpy` is imported only when it is needed.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .errors import BakeFailedError, SuppleError

if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from bpy.types import Object, Scene

    from .takes.check import Problem
    from .takes.manifest import Report

__all__ = [
    "BakeFailedError",
    "SuppleError",
    "bake",
    "clear",
    "clear_start",
    "convert",
    "register",
    "restore_settings",
    "set_start",
    "take_names",
    "unregister",
    "verify",
]


def register() -> None:
    """Add Supple's properties, panels, operators and command to Blender. A second call does nothing."""
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()


def bake(scene: Scene, only: Iterable[Object | str] | None = None, *, restart: bool = False) -> Report:
    """Simulate the scene, and block until it plays the result. With `only`, all other cloth and flesh is frozen.

    It goes on from the last cached frame that still holds, unless told to `restart`.
    """
    from .api import baking

    return baking.bake(scene, only=only, restart=restart)


def verify(scene: Scene, *, quick: bool = False) -> list[Problem]:
    """An empty list when every cache is whole and fresh. A `quick` check reads the files alone."""
    from .api import verifying

    return verifying.verify(scene, quick=quick)


def take_names(scene: Scene) -> list[str]:
    """Of the scene's finished takes, the oldest first. Setting `scene.supple.take` to one plays it."""
    from .api import named_takes

    return named_takes.names(scene)


def restore_settings(scene: Scene) -> list[str]:
    """Go back to the settings that the scene's take was baked with. Returns warnings."""
    from .api import named_takes

    return named_takes.restore_settings(scene)


def convert(scene: Scene, path: str | PathLike[str]) -> None:
    """Write the baked objects as Alembic (.abc) or USD (.usd, .usda, .usdc)."""
    from .api import converting

    converting.convert(scene, Path(path).absolute())


def clear(scene: Scene) -> None:
    """Stop playing the scene's take, and delete it unless it belongs to another file or scene."""
    from .api import upkeep

    upkeep.clear(scene)


def set_start(scene: Scene, frame: int | None = None) -> None:
    """Make later bakes start from a baked frame, by default the current one."""
    from .scene import starts

    starts.save(scene, scene.frame_current if frame is None else frame)


def clear_start(scene: Scene) -> None:
    """Make later bakes start from the animated meshes again."""
    from .scene import starts

    starts.clear(scene.objects)
