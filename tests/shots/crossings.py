"""Find crossing triangles: a box tree for candidates, then edge-triangle tests in float64."""

import numpy as np


def crossing_pairs(points: np.ndarray, triangles: np.ndarray, welds: np.ndarray) -> np.ndarray:
    """Return the (k, 2) indices of the triangles that pass through each other.

    `welds` gives every vertex a label. Triangles that share a label are neighbours and are
    not tested. Triangles with a corner that is not finite are left out.
    """
    corners = np.asarray(points, dtype=np.float64)[triangles]
    finite = np.flatnonzero(np.isfinite(corners).all(axis=(1, 2)))
    if len(finite) < 2:
        return np.empty((0, 2), dtype=int)
    a, b = finite[_overlapping_boxes(corners[finite].min(axis=1), corners[finite].max(axis=1))]
    labels = welds[triangles].T
    apart = np.ones(len(a), dtype=bool)
    for of_a in labels[:, a]:
        for of_b in labels:
            apart &= of_a != of_b[b]
    a, b = a[apart], b[apart]
    crossing = np.union1d(piercings(corners, a, b)[0], piercings(corners, b, a)[0])
    return np.stack([a[crossing], b[crossing]], axis=1)


def _overlapping_boxes(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return the (2, k) pairs of boxes that overlap, walking a balanced tree level by level."""
    count = len(low)
    depth = (count - 1).bit_length()
    slots = np.arange(2**depth) * count // 2**depth  # Some boxes repeat to fill the leaves.
    real = np.diff(slots, prepend=-1) > 0
    centre, order = (low + high)[slots].T, np.arange(2**depth)
    for level in range(depth):
        nodes = centre[:, order].reshape(3, 2**level, -1)
        widest = np.ptp(nodes, axis=2).argmax(axis=0)
        ranks = nodes[widest, np.arange(2**level)].argsort(axis=1)
        order = np.take_along_axis(order.reshape(2**level, -1), ranks, axis=1).ravel()
    leaves, real = slots[order], real[order]

    levels = [(np.where(real, low[leaves].T, np.inf), np.where(real, high[leaves].T, -np.inf))]
    for _ in range(depth - 1):
        lo, hi = levels[-1]
        levels.append((np.minimum(lo[:, ::2], lo[:, 1::2]), np.maximum(hi[:, ::2], hi[:, 1::2])))

    a = b = np.empty(0, dtype=int)
    for lo, hi in reversed(levels):
        left = np.arange(0, lo.shape[1], 2)
        a = np.concatenate([left, 2 * a, 2 * a, 2 * a + 1, 2 * a + 1])
        b = np.concatenate([left + 1, 2 * b, 2 * b + 1, 2 * b, 2 * b + 1])
        for start, end in zip(lo, hi, strict=True):
            overlap = np.flatnonzero((start[a] <= end[b]) & (start[b] <= end[a]))
            a, b = a[overlap], b[overlap]
    return np.stack([leaves[a], leaves[b]])


def piercings(corners: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each i for which an edge of triangle a[i] passes through triangle b[i], once an edge, and the points."""
    normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    height = np.einsum("nij,nj->ni", corners[a] - corners[b, :1], normal[b])
    below = height < 0  # A corner exactly on the plane counts as in front of it.
    pair, start = np.nonzero(below != np.roll(below, -1, axis=1))
    end = (start + 1) % 3
    p, q = corners[a[pair], start], corners[a[pair], end]
    fraction = height[pair, start] / (height[pair, start] - height[pair, end])
    points = p + fraction[:, None] * (q - p)
    spokes = corners[b[pair]] - points[:, None]
    sides = np.einsum("nij,nj->ni", np.cross(spokes, np.roll(spokes, -1, axis=1)), normal[b[pair]])
    within = (sides >= 0).all(axis=1)
    return pair[within], points[within]
