"""Supple: cloth and flesh for Blender.

The worker and `supple solve` import this package without Blender, so `bpy` is imported only when it is needed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .errors import BakeFailedError, SuppleError

if TYPE_CHECKING:
    from bpy.types import Scene

    from .takes.manifest import Report

__all__ = ["BakeFailedError", "SuppleError", "bake", "clear", "register", "unregister"]


def register() -> None:
    """Add Supple's properties, panels, operators and command to Blender. A second call does nothing."""
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()


def bake(scene: Scene) -> Report:
    """Simulate the scene, and block until it plays the result."""
    from .api import baking

    return baking.bake(scene)


def clear(scene: Scene) -> None:
    """Stop playing the scene's bake, and delete it unless it belongs to another file or scene."""
    from .api import upkeep

    upkeep.clear(scene)
