"""Small operations on meshes that are plain arrays."""

from itertools import product

import numpy as np
from mathutils.kdtree import KDTree

from meshes import Mesh

_CELLS = 32  # Along the longest side of the grid that sifts boxes


def edges_of(faces: np.ndarray) -> np.ndarray:
    """Each face's sides, as (k, 2) vertices in the order of its corners."""
    return np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2)


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def barycentric(points: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The (n, 3) shares of (n, 3, 3) triangle corners that come nearest to the points."""
    sides = (corners[:, 1:] - corners[:, :1]).transpose(0, 2, 1)
    shares = (np.linalg.pinv(sides) @ (points - corners[:, 0])[..., None])[..., 0]
    return np.column_stack([1 - shares.sum(axis=1), shares])


def coincident(points: np.ndarray) -> np.ndarray:
    """Label each vertex with the first that lies in the same place."""
    cells = np.round((points - points.min(axis=0)) / (1e-6 * np.ptp(points, axis=0).max()))
    _, first, label = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    return first[label.ravel()]


def joined(pieces: list[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(piece.points) for piece in pieces)])
    faces = [piece.quads + start for piece, start in zip(pieces, starts, strict=False)]
    return Mesh(np.concatenate([piece.points for piece in pieces]), np.concatenate(faces))


def only_used(points: np.ndarray, faces: np.ndarray) -> Mesh:
    used, index = np.unique(faces, return_inverse=True)
    return Mesh(points[used], index.reshape(faces.shape))


def welded(mesh: Mesh) -> Mesh:
    return only_used(mesh.points, coincident(mesh.points)[mesh.quads])


def border(faces: np.ndarray) -> np.ndarray:
    """A mask of the vertices on edges that have one face."""
    edges, uses = np.unique(np.sort(edges_of(faces), axis=1), axis=0, return_counts=True)
    return np.isin(np.arange(faces.max() + 1), edges[uses == 1])


def distances(points: np.ndarray, to: np.ndarray) -> np.ndarray:
    """From each point to the nearest of `to`; infinite if there are none."""
    if not len(to):
        return np.full(len(points), np.inf)
    tree = KDTree(len(to))
    for index, point in enumerate(to.tolist()):
        tree.insert(point, index)
    tree.balance()
    return np.array([tree.find(point)[2] for point in points.tolist()])


def boxes(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest corners of the boxes round (m, 3, 3) triangles."""
    a, b, c = corners.transpose(1, 0, 2)
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def may_touch(these: tuple[np.ndarray, np.ndarray], others: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """A mask with each of these boxes that touches one of the others, and a few that only come near."""
    origin = others[0].min(axis=0)
    cell = max((others[1].max(axis=0) - origin).max(), 1e-6) / _CELLS

    def ends(box: tuple[np.ndarray, np.ndarray]) -> list[tuple[int, tuple]]:
        """The corners of each box's block of cells, with the signs that sum a table over the block."""
        low, high = (np.floor((box[side] - origin) / cell + side).clip(0, _CELLS + 1).astype(int).T for side in (0, 1))
        return [
            ((-1) ** sum(sides), tuple((low, high)[side][axis] for axis, side in enumerate(sides)))
            for sides in product((0, 1), repeat=3)
        ]

    changes = np.zeros((_CELLS + 2,) * 3, dtype=int)
    for sign, corner in ends(others):
        np.add.at(changes, corner, sign)
    filled = changes.cumsum(0).cumsum(1).cumsum(2) > 0
    table = np.pad(filled.cumsum(0).cumsum(1).cumsum(2), (1, 0))
    return sum(sign * table[corner] for sign, corner in ends(these)) != 0


def edge_stretch(rest: np.ndarray, points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b = edges_of(triangles).T
    return lengths(points[a] - points[b]) / lengths(rest[a] - rest[b])


def evenly(curve: np.ndarray, segments: int) -> np.ndarray:
    along = np.concatenate([[0], np.cumsum(lengths(np.diff(curve, axis=0)))])
    return np.stack([np.interp(np.linspace(0, along[-1], segments + 1), along, axis) for axis in curve.T], axis=1)
