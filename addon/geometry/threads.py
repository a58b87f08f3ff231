"""Turns the loose edges of a mesh into stitches.

Each loose edge is a thread between two vertices. Threads that stand side by side on two borders form a ladder. Where
its sides differ in count, some vertices have no thread and leave a gap, or several share one mate and would be crushed
into it. There the denser side is spread evenly along the other's edges.
"""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from . import seams
from .arrays import Floats, Indices, Mask, dot
from .seams import Neighbours, Row, Stitch

_MOST_GATHER = 3.0  # Between two threads, a side that is so much longer than the other is a loop and not a seam.

Thread = tuple[int, int]
Sides = tuple[Row, Row]  # The borders from one thread to the next


def stitches(points: Floats, loose: Indices, border: Indices, in_face: Mask, pinned: Mask) -> list[Stitch]:
    threads = _threads(loose, in_face, pinned)
    ladders = _Ladders(points, threads, seams.neighbours_in(border.tolist()))
    found = [stitch for ladder in ladders for stitch in _sew(points, *ladder)]
    found += [Stitch(a, b, b) for a, b in threads if (a, b) not in ladders.used and (b, a) not in ladders.used]
    unique = {(*sorted(each[:2]), -1) if each.start == each.end else each[:3]: each for each in found}
    return [each for each in unique.values() if each.vertex not in (each.start, each.end)]


def _threads(loose: Indices, in_face: Mask, pinned: Mask) -> dict[Thread, int]:
    """Each with the number of edges into which a Subdivision has cut it. The first end is in a face."""
    neighbours, threads = seams.neighbours_in(loose.tolist()), {}
    for start in (vertex for vertex in sorted(neighbours) if in_face[vertex]):
        for towards in neighbours[start]:
            path = []
            for vertex in seams.walk(neighbours, start, towards):
                path.append(vertex)
                if in_face[vertex] or pinned[vertex]:
                    break
            if start < path[-1] or not in_face[path[-1]]:
                threads[start, path[-1]] = len(path)
    return threads


class _Ladders:
    """Iterates over each ladder's threads, in order, and the sides between them."""

    def __init__(self, points: Floats, threads: dict[Thread, int], border: Neighbours) -> None:
        self._points, self._border = points, border
        self._cuts = {each: cuts for (a, b), cuts in threads.items() for each in ((a, b), (b, a))}
        self._threaded = {a for a, _ in self._cuts}
        self._next = {thread: self._beside(thread) for thread in self._cuts}
        self.used: set[Thread] = set()

    def _ways(self, vertex: int) -> Iterator[Row]:
        """Staying here, and each way along the border to the next thread."""
        yield [vertex]
        for towards in self._border.get(vertex, ()):
            way = [vertex]
            for onward in seams.walk(self._border, vertex, towards):
                way.append(onward)
                if onward in self._threaded:
                    yield way
                    break

    def _beside(self, thread: Thread) -> dict[Thread, Sides]:
        found = {}
        for left, right in product(*map(self._ways, thread)):
            other = left[-1], right[-1]
            if other in self._cuts and set(other) != set(thread) and self._fit(left, right, self._cuts[thread]):
                found[other] = left, right
        # In a zigzag, the thread two steps on is beside this one too.
        diagonals = [(a, b) for a, b in found if a != thread[0] and b != thread[1]]
        skipped = [(a, b) for a, b in diagonals if (a, thread[1]) in found or (thread[0], b) in found]
        return {other: sides for other, sides in found.items() if other not in skipped}

    def _fit(self, left: Row, right: Row, cuts: int) -> bool:
        """Both sides of a neckline lie between two threads too, but neither is one edge as modelled."""
        fewer, more = sorted((len(left) - 1, len(right) - 1))
        if more <= cuts:
            return True
        shorter, longer = sorted(seams.length(self._points[side]) for side in (left, right))
        return 0 < fewer <= cuts and longer <= _MOST_GATHER * shorter

    def __iter__(self) -> Iterator[tuple[list[Thread], list[Sides]]]:
        for start in sorted(self._next, key=lambda thread: (len(self._next[thread]) == 2, thread)):  # Rings last
            if start in self.used or start[::-1] in self.used or not 0 < len(self._next[start]) <= 2:
                continue
            ladder = [start]
            while len(ladder) == 1 or (ladder[-1] != start and len(self._next[ladder[-1]]) == 2):
                onward = next(each for each in self._next[ladder[-1]] if each not in ladder[-2:])
                if onward != start and (onward in self.used or onward[::-1] in self.used):
                    break
                ladder.append(onward)
                self.used.update(ladder[-2:])
            if len(ladder) > 1:
                yield ladder, [self._next[a][b] for a, b in pairwise(ladder)]


def _sew(points: Floats, ladder: list[Thread], sides: list[Sides]) -> Iterator[Stitch]:
    """Each stretch ends on a thread that shares no vertex with its neighbours, or on the ladder's last."""
    left, right = [ladder[0][0]], [ladder[0][1]]
    for index, side in enumerate(sides):
        left, right = left + side[0][1:], right + side[1][1:]
        if index + 1 == len(sides) or min(map(len, (*side, *sides[index + 1]))) > 1:
            dense, sparse = sorted((left, right), key=len, reverse=True)
            if len(dense) == 2 and len(sparse) == 1:
                yield _onto_edge(points, sparse[0], *dense)
            else:
                yield from seams.sew(dense, points, sparse, points)
            left, right = left[-1:], right[-1:]


def _onto_edge(points: Floats, vertex: int, start: int, end: int) -> Stitch:
    edge = points[end] - points[start]
    share = dot(points[vertex] - points[start], edge) / max(float(dot(edge, edge)), 1e-300)
    return Stitch(vertex, start, end, float(np.clip(share, 0, 1)))
