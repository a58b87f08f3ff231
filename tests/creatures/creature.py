"""What a builder returns, and its bake beside its plain animation."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

import supple
from crossings import crossing_pairs
from measures import volume
from readback import rest_surface
from tests.characters.geometry import coincident, lengths
from tests.characters.outfit import save
from tests.characters.playback import play


@dataclass(frozen=True)
class Creature:
    """A shot in the open file."""

    body: Object
    frames: range
    others: Sequence[Object] = ()  # Whatever else takes part
    focus: np.ndarray | None = None  # A mask of the vertices that a picture should show
    view: tuple[float, float, float] = (1, -0.7, 0.25)  # Toward the camera

    def first(self, count: int | None) -> "Creature":
        """With only that many of its frames, or all."""
        frames, scene = self.frames[:count], bpy.context.scene
        scene.frame_start, scene.frame_end = frames[0], frames[-1]
        scene.frame_set(frames[0])
        return replace(self, frames=frames)


def rigged(creature: Creature, **settings: Any) -> Creature:
    """Make its body flesh that follows the rig. All else keeps its default."""
    creature.body.supple.kind = "FLESH"
    for name, value in {"follow_rig": True, **settings}.items():
        setattr(creature.body.supple.flesh, name, value)
    return creature.first(None)


@dataclass(frozen=True)
class Track:
    """One object, in world metres."""

    modelled: np.ndarray  # (n, 3)
    triangles: np.ndarray
    animated: np.ndarray  # (frames, n, 3), before the bake
    shown: np.ndarray  # The same, after it

    @cached_property
    def lag(self) -> np.ndarray:
        """(frames, n) metres from the animation."""
        return lengths(self.shown - self.animated)

    @cached_property
    def welds(self) -> np.ndarray:
        return coincident(self.modelled)

    def volumes(self, poses: np.ndarray) -> np.ndarray:
        """As shares of the modelled volume."""
        return np.array([volume(pose, self.triangles) for pose in poses]) / volume(self.modelled, self.triangles)

    def self_crossings(self, poses: np.ndarray) -> list[np.ndarray]:
        """The (k, 2) triangles that cross, in each pose."""
        return [crossing_pairs(pose, self.triangles, self.welds) for pose in poses]

    def crossings_with(self, other: "Track") -> list[int]:
        """On each frame, as shown."""
        count = len(self.modelled)
        triangles = np.concatenate([self.triangles, other.triangles + count])
        sides = np.repeat([0, 1], [count, len(other.modelled)])  # So a mesh is all one neighbourhood.
        both = np.concatenate([self.shown, other.shown], axis=1)
        return [len(crossing_pairs(pose, triangles, sides)) for pose in both]


@dataclass(frozen=True)
class Bake:
    body: Track
    others: list[Track]
    report: Any
    wall_seconds: float


def bake(creature: Creature, blend: Path) -> Bake:
    """The file is saved as `blend`, with its caches beside it."""
    objects = [creature.body, *creature.others]
    save(blend)
    supple.clear(bpy.context.scene)
    animated = play(objects, creature.frames)
    start = time.perf_counter()
    report = supple.bake(bpy.context.scene)
    wall = time.perf_counter() - start
    shown = play(objects, creature.frames)
    body, *others = (Track(*rest_surface(obj), *poses) for obj, *poses in zip(objects, animated, shown, strict=True))
    return Bake(body, others, report, wall)
