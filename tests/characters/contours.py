"""Find the points at which cloth passes through cloth or a collider."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crossings import crossing_pairs, piercings
from measures import components

from .geometry import boxes, may_touch
from .recording import Recording

_ON_A_VERTEX = 1e-6  # A stitch's share that is this near 0 or 1


class Crossings(NamedTuple):
    """A row for each point at which an edge pierces a triangle. Of each two, the first is cloth."""

    points: np.ndarray  # (k, 3)
    triangles: np.ndarray  # (k, 2)
    owners: np.ndarray  # (k, 2), counting the cloth and then the colliders

    def where(self, mask: np.ndarray) -> "Crossings":
        return Crossings(*(column[mask] for column in self))

    @property
    def pair_count(self) -> int:
        return len(np.unique(self.triangles, axis=0))


def crossing_points(corners: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the line in which each pair of triangles meets: their rows in `pairs`, in order, and the points."""
    a, b = pairs.T
    pair, points = map(np.concatenate, zip(piercings(corners, a, b), piercings(corners, b, a), strict=True))
    order = np.argsort(pair, kind="stable")
    return pair[order], points[order]


class Surfaces:
    """The cloth and the colliders of a shot, numbered as one mesh."""

    def __init__(self, recording: Recording) -> None:
        self.tracks = [*recording.cloth, *recording.colliders]
        self.cloth_count = len(recording.cloth)
        starts = np.cumsum([0, *(len(track.start) for track in self.tracks)])
        self.triangles = np.concatenate([t.triangles + start for t, start in zip(self.tracks, starts, strict=False)])
        self._owner = np.repeat(np.arange(len(self.tracks)), [len(track.triangles) for track in self.tracks])
        self._cloth_vertices = starts[self.cloth_count]
        stitches = np.concatenate(
            [
                cloth.stitches + start * np.array([1, 1, 1, 0])
                for cloth, start in zip(recording.cloth, starts, strict=False)
            ]
        )
        ends, share = stitches[:, :3].astype(int), stitches[:, 3]
        on_b, on_c = share < _ON_A_VERTEX, share > 1 - _ON_A_VERTEX
        self._welds = components(starts[-1], np.concatenate([ends[on_b][:, [0, 1]], ends[on_c][:, [0, 2]]]))
        self._sewn_onto: dict[int, set[int]] = {}  # The ends of the edges that a vertex lies on
        for a, b, c in self._welds[ends[~on_b & ~on_c]].tolist():
            self._sewn_onto.setdefault(a, set()).update((b, c))

    def crossings(self, poses: Sequence[np.ndarray]) -> Crossings:
        """Triangles that share a vertex or a stitch do not count, and neither do two colliders."""
        points = np.concatenate(poses).astype(np.float64)
        corners = points[self.triangles]
        near = np.flatnonzero(may_touch(boxes(corners), boxes(corners[self._owner < self.cloth_count])))
        labels = self._welds.copy()
        labels[self._cloth_vertices :] = -1  # All neighbours, so that no time goes on them
        pairs = np.sort(near[crossing_pairs(points, self.triangles[near], labels)], axis=1)
        if self._sewn_onto:
            pairs = pairs[[self._stitched(a).isdisjoint(self._stitched(b)) for a, b in pairs.tolist()]]
        used, local = np.unique(pairs, return_inverse=True)
        pair, spots = crossing_points(corners[used], local.reshape(-1, 2))
        return Crossings(spots, pairs[pair], self._owner[pairs[pair]])

    def contour_labels(self, crossings: Crossings) -> np.ndarray:
        """The same number for the crossings of one unbroken contour."""
        used, local = np.unique(crossings.triangles, return_inverse=True)
        local = local.reshape(-1, 2)
        return components(len(used), local)[local[:, 0]]

    def _stitched(self, triangle: int) -> set[int]:
        corners = self._welds[self.triangles[triangle]].tolist()
        return set(corners).union(*(self._sewn_onto.get(corner, ()) for corner in corners))
