"""Find where colliders leave cloth no room: their surfaces overlap, or face each other within its thickness."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import bmesh
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from crossings import crossing_pairs
from measures import closed_islands

from .contours import crossing_points
from .geometry import coincident, distances, lengths
from .recording import Track

_SPACING = 0.003  # m between the places that are probed
_LIFT = 2e-5  # m; a ray starts this far off its own surface.
_SKEWED_AXES = np.array([(0.93, 0.31, 0.2), (-0.33, 0.94, 0.09), (-0.16, -0.15, 0.98)])  # Clear of modelled edges
_DIRECTIONS = [Vector(axis).normalized() for axis in (*_SKEWED_AXES, *-_SKEWED_AXES)]


def _tidied(collider: Track) -> np.ndarray:
    """Its triangles, joined along split seams and facing outward."""
    triangles = coincident(collider.start)[collider.triangles]
    _, once = np.unique(np.sort(triangles, axis=1), axis=0, return_index=True)
    mesh = bmesh.new()
    vertices = [mesh.verts.new(point) for point in collider.start.tolist()]
    for corners in triangles[once].tolist():
        if len(set(corners)) == 3:
            mesh.faces.new([vertices[corner] for corner in corners])
    bmesh.ops.recalc_face_normals(mesh, faces=mesh.faces[:])
    mesh.verts.index_update()
    triangles = np.array([[vertex.index for vertex in face.verts] for face in mesh.faces])
    mesh.free()
    return triangles


class Skin:
    """All of a shot's colliders as one surface."""

    def __init__(self, colliders: Sequence[Track]) -> None:
        starts = np.cumsum([0, *(len(collider.start) for collider in colliders)])
        pieces = [_tidied(collider) + start for collider, start in zip(colliders, starts, strict=False)]
        self.triangles = np.concatenate([np.empty((0, 3), dtype=int), *pieces])
        closed = np.zeros(starts[-1], dtype=bool)
        for island in closed_islands(self.triangles, np.arange(starts[-1])):
            closed |= island
        self.two_sided = ~closed[self.triangles[:, 0]]


class Pose:
    """A skin on one frame."""

    def __init__(self, skin: Skin, points: Sequence[np.ndarray]) -> None:
        self._skin = skin
        self._points = np.concatenate([np.empty((0, 3)), *points])

    @cached_property
    def _tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self._points.tolist(), self._skin.triangles.tolist(), all_triangles=True)

    def holds(self, point: Sequence[float]) -> bool:
        """Whether the point is inside a collider. One of the six rays may leave through a hole."""
        misses = 0
        for direction in _DIRECTIONS:
            depth, origin = 0, Vector(point)
            while (hit := self._tree.ray_cast(origin, direction))[0] is not None:
                depth += 1 if hit[1].dot(direction) > 0 else -1
                origin = hit[0] + _LIFT * direction
            misses += depth <= 0
            if misses > 1:
                return False
        return True

    def pinched_near(self, points: np.ndarray, reach: float, thickness: float) -> np.ndarray:
        """A mask of the points that have a pinch within `reach`."""
        if not len(points):
            return np.zeros(0, dtype=bool)
        nearby = np.flatnonzero(_may_reach(self._points[self._skin.triangles], points, reach))
        found = distances(points, self._seams_of_overlap(nearby)) <= reach
        if len(left := points[~found]):
            found[~found] = distances(left, self._tight_spots(nearby, left, reach, thickness)) <= reach
        return found

    def _seams_of_overlap(self, nearby: np.ndarray) -> np.ndarray:
        """Points along the lines in which the surfaces cut each other."""
        triangles = self._skin.triangles[nearby]
        pairs = crossing_pairs(self._points, triangles, np.arange(len(self._points)))
        pair, points = crossing_points(self._points[triangles], pairs)
        same = np.flatnonzero(pair[1:] == pair[:-1])
        counts = (lengths(points[same + 1] - points[same]) / _SPACING).astype(int) + 2
        lines = [np.linspace(points[i], points[i + 1], n) for i, n in zip(same, counts, strict=True) if n > 2]
        return np.concatenate([points, *lines])

    def _tight_spots(self, nearby: np.ndarray, points: np.ndarray, reach: float, thickness: float) -> np.ndarray:
        """Places on the skin that are buried in a collider, or have one just in front of them."""
        nearby = nearby[_may_reach(self._points[self._skin.triangles[nearby]], points, reach)]
        corners = self._points[self._skin.triangles[nearby]]
        spots = []
        for faces, are_fronts in ((corners, True), (corners[self._skin.two_sided[nearby], ::-1], False)):
            for piece, middle, normal in _probes(faces, points, reach):
                hit, facing, _, distance = self._tree.ray_cast(middle, normal)
                if hit is None:
                    continue
                if distance < thickness + _SPACING:  # The gap may be narrower at a corner of the piece.
                    origins = [middle, *(0.95 * piece + 0.05 * np.array(middle)).tolist()]
                    spots += [at for at in origins if self._tree.ray_cast(at, normal, thickness - _LIFT)[0] is not None]
                if are_fronts and facing.dot(normal) > 0 and self.holds(middle):
                    spots.append(middle)
        return np.reshape(spots, (-1, 3))


def _may_reach(corners: np.ndarray, points: np.ndarray, reach: float) -> np.ndarray:
    """A mask with every triangle that comes within `reach` of a point, and some that do not."""
    centres = corners.mean(axis=1)
    limit = reach + lengths(corners - centres[:, None]).max(axis=1)
    mask = lengths(centres - centres.clip(points.min(axis=0), points.max(axis=0))) <= limit
    mask[mask] = distances(centres[mask], points) <= limit[mask]
    return mask


def _cut_small(corners: np.ndarray, points: np.ndarray, reach: float) -> np.ndarray:
    """Halve triangles until their sides are short, and keep the pieces near the points."""
    small = [np.empty((0, 3, 3))]
    while len(corners):
        sides = lengths(corners - np.roll(corners, -1, axis=1))
        near = sides.max(axis=1) < 4 * _SPACING  # These cost less to probe than to sift.
        near[~near] = _may_reach(corners[~near], points, reach)
        corners, sides = corners[near], sides[near]
        done = sides.max(axis=1) <= 1.5 * _SPACING
        small.append(corners[done])
        order = (sides[~done].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[~done], order[..., None], axis=1).transpose(1, 0, 2)
        corners = np.concatenate([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
    return np.concatenate(small)


def _probes(corners: np.ndarray, points: np.ndarray, reach: float) -> Iterator[tuple[np.ndarray, list, list]]:
    """Small pieces of the triangles near the points, lifted off their fronts, each with its middle and its normal."""
    pieces = _cut_small(corners, points, reach)
    normals = np.cross(pieces[:, 1] - pieces[:, 0], pieces[:, 2] - pieces[:, 0])
    has_area = lengths(normals) > 0
    normals = normals[has_area] / lengths(normals[has_area])[:, None]
    pieces = pieces[has_area] + _LIFT * normals[:, None]
    return zip(pieces, pieces.mean(axis=1).tolist(), normals.tolist(), strict=True)
