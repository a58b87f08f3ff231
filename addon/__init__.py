"""Supple: cloth and flesh for Blender.

The worker and `supple solve` import this package without Blender, so `bpy` is imported only when it is needed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .errors import BakeFailedError, SuppleError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from bpy.types import Object, Scene

    from .takes.manifest import Report

__all__ = ["BakeFailedError", "SuppleError", "bake", "clear", "clear_start", "register", "set_start", "unregister"]


def register() -> None:
    """Add Supple's properties, panels, operators and command to Blender. A second call does nothing."""
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()


def bake(scene: Scene, only: Iterable[Object | str] | None = None) -> Report:
    """Simulate the scene, and block until it plays the result. With `only`, all other cloth and flesh is frozen."""
    from .api import baking

    return baking.bake(scene, only=only)


def clear(scene: Scene) -> None:
    """Stop playing the scene's bake, and delete it unless it belongs to another file or scene."""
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
