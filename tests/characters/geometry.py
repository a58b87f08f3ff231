"""Small operations on meshes that are plain arrays."""

import numpy as np
from mathutils.kdtree import KDTree

from meshes import Mesh


def edges_of(faces: np.ndarray) -> np.ndarray:
    """Each face's sides, as (k, 2) vertices in the order of its corners."""
    return np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2)


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1)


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


def edge_stretch(rest: np.ndarray, points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b = edges_of(triangles).T
    return lengths(points[a] - points[b]) / lengths(rest[a] - rest[b])


def evenly(curve: np.ndarray, segments: int) -> np.ndarray:
    along = np.concatenate([[0], np.cumsum(lengths(np.diff(curve, axis=0)))])
    return np.stack([np.interp(np.linspace(0, along[-1], segments + 1), along, axis) for axis in curve.T], axis=1)
