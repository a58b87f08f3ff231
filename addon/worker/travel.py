"""Splits the motion of a part's root into what the part feels, what only carries it, and teleports."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..geometry import rigid
from ..geometry.arrays import Floats, inverse, lengths
from ..shot.description import Shot
from .timeline import Timeline

_STILL = np.identity(4)
# Points half a metre from the root, as columns. By them a sudden turn on the spot is a jump too.
_PROBES = np.vstack([np.hstack([np.identity(3), -np.identity(3)]) / 2, np.ones(6)])


@dataclass(frozen=True, eq=False)
class Move:
    """From the frame before. A jump comes first, and the other two are in the place where it lands."""

    felt: Floats
    carried: Floats | None
    jump: Floats | None
    distance: float  # That the root moved


class Travel:
    """Of one part. Ask for frames in order."""

    def __init__(self, timeline: Timeline, shot: Shot, part: int) -> None:
        self._timeline, self._part, self._first = timeline, part, shot.preroll
        self._simulated = shot.parts[part].simulated
        self._limit = shot.teleport_speed * shot.frame_seconds or np.inf
        # Each frame's answers are asked for again on the next two.
        self._root, self._step = lru_cache(4)(self._find_root), lru_cache(4)(self._find_step)

    def to(self, index: int) -> Move:
        share = self._felt_share(index)
        feels_all = share == 1 or not self._simulated
        if feels_all and np.array_equal(self._matrix(index - 1), self._matrix(index)):  # As most of a set is
            return Move(_STILL, None, None, 0)
        root, step, jump = self._root(index - 1), self._step(index), None
        distance = float(lengths((self._root(index) - root)[:3, 3]))
        if self._is_jump(index):
            # The character goes on moving as it did, and the rest is the jump.
            usual = self._step(index - 1)
            jump = step @ inverse(usual)
            root, step = jump @ root, jump @ usual @ inverse(jump)
        if feels_all:
            return Move(step, None, jump, distance)
        felt, carried = (rigid.share_of(step, each, root[:3, 3]) for each in (share, 1 - share))
        return Move(felt, carried, jump, distance)

    def carried_by_sample(self, index: int) -> Iterator[tuple[float, Floats]]:
        """A `Move`'s carried motion, from each sample to the next, so that it follows the same arc as the poses."""
        root, so_far = self._root(index - 1), _STILL
        share = 1 - self._felt_share(index)
        *between, whole = self._timeline.samples(index)
        for time, poses in (*between, (1, whole.poses)):
            matrix = poses[self._part].root_matrix
            if not any(map(rigid.is_flat, (matrix, self._matrix(index - 1)))):
                carried = rigid.share_of(rigid.part_of(matrix) @ inverse(root), share, root[:3, 3])
                yield index - 1 + time, carried @ inverse(so_far)
                so_far = carried

    def _felt_share(self, index: int) -> float:
        share = self._timeline.poses(index)[self._part].root_motion
        return 1.0 if share is None else float(share[0])

    def _matrix(self, index: int) -> Floats:
        return self._timeline.poses(index)[self._part].root_matrix

    def _find_root(self, index: int) -> Floats:
        return rigid.part_of(self._matrix(index))

    def _find_step(self, index: int) -> Floats:
        if index <= self._first or any(rigid.is_flat(self._matrix(each)) for each in (index - 1, index)):
            return _STILL
        return self._root(index) @ inverse(self._root(index - 1))

    def _speed(self, index: int) -> float:
        """Of the fastest probe, in metres a frame."""
        if index <= self._first or index >= self._timeline.length:
            return 0
        probes = self._root(index - 1) @ _PROBES
        return float(np.linalg.norm(self._step(index) @ probes - probes, axis=0).max())

    def _is_jump(self, index: int) -> bool:
        """Unlike a car or a bullet, it is much slower on the frames before and after."""
        spare = self._speed(index) - self._limit
        return spare > 0 and spare > self._speed(index - 1) and spare > self._speed(index + 1)
