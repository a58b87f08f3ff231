"""Find where the animation itself leaves no room: it takes full pins into a collider, or into other pins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .geometry import distances
from .pinches import Pose
from .recording import Cloth

_SHARES = np.linspace(0, 1, 9)[:, None, None]


class Rows(NamedTuple):
    """Points along the edges that are pinned at both ends, where they are shown."""

    points: np.ndarray
    owners: np.ndarray
    thickness: np.ndarray


def pinned_rows(garments: Sequence[Cloth], index: int) -> Rows:
    pieces = []
    for cloth in garments:
        edges = np.unique(np.sort(cloth.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1), axis=0)
        edges = edges[:0] if cloth.pins is None else edges[cloth.pins[edges].all(axis=1)]
        a, b = cloth.poses[index][edges.T]
        pieces.append((a + _SHARES * (b - a)).reshape(-1, 3))
    owners = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    return Rows(np.concatenate(pieces), owners, np.array([cloth.thickness for cloth in garments])[owners])


def conflicts(rows: Rows, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the points that are in or within a thickness of a collider, and of another garment's pins."""
    by_colliders = np.array([pose.is_within(*row) for row in zip(rows.points.tolist(), rows.thickness, strict=True)])
    by_pins = np.zeros(len(rows.points), dtype=bool)
    for owner in np.unique(rows.owners):
        own = rows.owners == owner
        by_pins[own] = distances(rows.points[own], rows.points[~own]) <= 2 * rows.thickness[own]
    return by_colliders.astype(bool), by_pins
