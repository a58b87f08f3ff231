"""Sews two rows of vertices together, whatever their counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, lengths

_SNAP = 0.02  # Of an edge. A stitch this near a vertex goes to it; more would stretch the seam past its limit.

Row = list[int]  # A ring repeats its first vertex at the end.
Neighbours = dict[int, list[int]]


class Stitch(NamedTuple):
    """Sews `vertex` to (1 - share) * start + share * end."""

    vertex: int
    start: int
    end: int
    share: float = 0.0


def neighbours_in(edges: Iterable[Iterable[int]]) -> Neighbours:
    neighbours = defaultdict(list)
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    return dict(neighbours)


def walk(neighbours: Neighbours, start: int, towards: int) -> Iterator[int]:
    """The vertices after `start`, up to an end, a fork, or `start` again."""
    previous, at = start, towards
    yield at
    while at != start and len(neighbours[at]) == 2:
        previous, at = at, sum(neighbours[at]) - previous
        yield at


def row_through(vertices: Indices, edges: Indices) -> Row | None:
    """The vertices in order, if those of the edges that join them form one row or ring."""
    if len(vertices) == 1:
        return [int(vertices[0])]
    neighbours = neighbours_in(edges[np.isin(edges, vertices).all(axis=1)].tolist())
    if len(neighbours) < len(vertices) or any(len(each) > 2 for each in neighbours.values()):
        return None
    start = min(neighbours, key=lambda vertex: (len(neighbours[vertex]), vertex))
    row = [start, *walk(neighbours, start, neighbours[start][0])]
    return row if len(set(row)) == len(vertices) else None


def length(points: Floats) -> float:
    return float(lengths(np.diff(points, axis=0)).sum())


def _progress(points: Floats) -> Floats:
    """From 0 to 1 along a row."""
    steps = lengths(np.diff(points, axis=0)) + 1e-12
    return np.concatenate([[0.0], np.cumsum(steps) / steps.sum()])


def _resampled(points: Floats, count: int = 48) -> Floats:
    return np.stack([np.interp(np.linspace(0, 1, count), _progress(points), axis) for axis in points.T], axis=1)


def aligned(row: Row, points: Floats, other: Row, other_points: Floats, *, flip: bool) -> tuple[Row, Row]:
    """The rows, with their starts and their direction matched so that the seam has least far to close."""
    if _is_ring(row) and not _is_ring(other):
        return aligned(other, other_points, row, points, flip=flip)[::-1]
    target = _resampled(points[row])

    def distance(candidate: Row) -> float:
        return float((lengths(_resampled(other_points[candidate]) - target) ** 2).sum())

    def best(way: Row) -> Row:
        starts = range(len(way) - 1) if _is_ring(way) else [0]
        return min((way[start:] + way[1 : start + 1] for start in starts), key=distance)

    return row, sorted((best(other), best(other[::-1])), key=distance)[flip]


def _is_ring(row: Row) -> bool:
    return len(row) > 1 and row[0] == row[-1]


def sew(row: Row, points: Floats, onto: Row, onto_points: Floats) -> list[Stitch]:
    """A stitch for each vertex of `row`, which should be the denser, at the same share of the way along `onto`."""
    if len(row) == len(onto) or len(onto) == 1:
        mates = onto if len(row) == len(onto) else onto * len(row)
        return [Stitch(a, b, b) for a, b in dict(zip(row, mates, strict=True)).items()]
    if len(row) == 1:
        mate = onto[int(lengths(onto_points[onto] - points[row]).argmin())]
        return [Stitch(row[0], mate, mate)]
    along, marks = _progress(points[row]), _progress(onto_points[onto])
    stitches = {}
    for vertex, at, spacing in zip(row, along, np.gradient(along), strict=True):
        mark = int(abs(marks - at).argmin())
        if abs(marks[mark] - at) <= _SNAP * spacing and abs(along - marks[mark]).min() == abs(marks[mark] - at):
            stitches[vertex] = Stitch(vertex, onto[mark], onto[mark])
        else:
            edge = int(np.searchsorted(marks, at)) - 1
            share = (at - marks[edge]) / (marks[edge + 1] - marks[edge])
            stitches[vertex] = Stitch(vertex, onto[edge], onto[edge + 1], float(share))
    return list(stitches.values())
