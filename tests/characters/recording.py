"""A baked shot as plain arrays, in world metres. It is all that the audit sees."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Event = dict[str, Any]  # One of the report's: part, kind, frame, amount and place


@dataclass(frozen=True)
class Track:
    name: str
    triangles: np.ndarray  # (m, 3)
    poses: np.ndarray  # (frames, n, 3), as shown after the bake
    start: np.ndarray  # (n, 3), what the solver was given to start from


@dataclass(frozen=True)
class Cloth(Track):
    rest: np.ndarray  # (n, 3)
    animated: np.ndarray  # (frames, n, 3), as shown before the bake
    pins: np.ndarray | None = None  # A mask
    stitches: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))  # a is sewn to (1 - t) b + t c
    thickness: float = 0.002
    strain_limit: float = 0.05


@dataclass(frozen=True)
class Recording:
    frames: range
    cloth: Sequence[Cloth]
    colliders: Sequence[Track]
    events: Sequence[Event] = ()

    def reported(self, kind: str, frame: int | None = None, part: str | None = None) -> list[Event]:
        return [
            event
            for event in self.events
            if event["kind"] == kind and frame in (None, event["frame"]) and part in (None, event["part"])
        ]
