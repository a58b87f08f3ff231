"""Loads the compiled solver for this processor, and states its interface.

Only the worker process may call `load`: the solver's thread runtime must stay out of Blender's process.
Lengths are metres in world space. Time is counted in frames from the shot's first, which is 0.
"""

import importlib
import os
from collections.abc import Callable, Mapping
from typing import Literal, Protocol, cast

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]  # (n, 3)
Triangles = NDArray[np.int32]  # (m, 3), counter-clockwise seen from outside
Values = Mapping[str, float | bool | str]  # One group of parameters, by property name; enums by identifier


class Event(Protocol):
    """Something that the artist should hear of."""

    part: int  # -1 when it concerns the whole shot
    kind: Literal[
        "STARTS_TANGLED",  # amount: vertices that pass through other surfaces until they are free
        "STRAIN_LIMIT_YIELDED",  # amount: the largest stretch beyond rest
        "COLLIDER_YIELDED",  # amount: metres by which the solver's copy was dented, beyond its contact gap
        "PINS_YIELDED",  # amount: metres from the animated position
        "STEP_INCOMPLETE",  # amount: steps whose motion was cut short to stay free of crossings
    ]
    amount: float


class FrameReport(Protocol):
    steps: int
    newton_iterations: int
    linear_iterations: int
    contacts: int
    stage_seconds: dict[str, float]
    events: list[Event]


class World(Protocol):
    """One shot. Add every part, call `start`, then `step_frame` for each later frame.

    The `add_` methods return the part's index: 0, 1, 2, ... They raise ValueError for a mesh that cannot be simulated,
    with a message that gives the cause and the cure and reads well after the object's name: "has no inside. Close ...".
    `axes` holds the object's X, Y and Z directions as rows: they orient the weave, or the tetrahedra.
    `points` is both the rest shape and the first frame. Vertices that are in no triangle follow the poses.
    """

    def add_cloth(
        self, points: Points, triangles: Triangles, axes: Points, cloth: Values, contact: Values, pin_frequency: float
    ) -> int: ...

    def add_flesh(
        self, points: Points, triangles: Triangles, axes: Points, flesh: Values, contact: Values, pin_frequency: float
    ) -> int: ...

    def add_collider(self, points: Points, triangles: Triangles, contact: Values) -> int: ...

    def add_pose(self, part: int, frame: float, points: Points, pin_weights: NDArray[np.float32] | None = None) -> None:
        """Give the animated mesh at a later time than before, from frame 0 on. No weights means no pins.

        A part holds its last pose. Poses are joined by cubics, so give frame k + 1, if there is one, before stepping
        to frame k.
        """

    def start(self) -> list[Event]:
        """Finish the set-up, after the poses of frame 0. `positions` then gives the first frame."""

    def step_frame(self, should_stop: Callable[[], bool]) -> FrameReport | None:
        """Advance by one frame. Returns None, and leaves the world unusable, once `should_stop` says so."""

    def positions(self, part: int) -> Points:
        """Every vertex of a part at the current frame, in the order in which it was given."""

    def element_count(self, part: int) -> int:
        """Simulated triangles of a cloth, or tetrahedra of a flesh."""


class Solver(Protocol):
    instruction_set: str
    version: str

    def World(  # noqa: N802
        self,
        *,
        gravity: tuple[float, float, float],
        frame_seconds: float,
        steps_per_second: float,
        air_density: float,
        threads: int,
    ) -> World: ...


def load() -> Solver:
    """Import the widest build that this processor runs, or the one that SUPPLE_INSTRUCTION_SET names."""
    baseline = importlib.import_module(".lib.solver_baseline", __package__)
    supported: list[str] = baseline.supported_instruction_sets()
    chosen = os.environ.get("SUPPLE_INSTRUCTION_SET") or supported[-1]
    if chosen not in supported:
        raise ImportError(f"SUPPLE_INSTRUCTION_SET is {chosen!r}, but this processor runs only {', '.join(supported)}")
    return cast(Solver, importlib.import_module(f".lib.solver_{chosen}", __package__))
