"""Find where colliders leave cloth no room: their surfaces overlap, or face each other within its thickness."""

from collections.abc import Sequence
from functools import cached_property

import bmesh
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from crossings import crossing_pairs
from measures import closed_islands

from .contours import crossing_points
from .geometry import boxes, coincident, distances, lengths, may_touch
from .recording import Track

_LINE_SPACING = 0.002  # m between the points of an outline
_PIECE = 0.02  # m, the longest side of a piece of skin that one ray stands for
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

    @cached_property
    def _boxes(self) -> tuple[np.ndarray, np.ndarray]:
        return boxes(self._points[self._skin.triangles])

    def _near(self, points: np.ndarray, reach: float) -> np.ndarray:
        return np.flatnonzero(may_touch(self._boxes, (points - reach, points + reach)))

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

    def is_within(self, point: Sequence[float], distance: float) -> bool:
        """Whether the point is inside a collider, or that close to one."""
        return self._tree.find_nearest(point, distance)[0] is not None or self.holds(point)

    def pinched_near(self, points: np.ndarray, reach: float, thickness: float) -> np.ndarray:
        """A mask of the points that have a pinch within `reach`."""
        if not len(points):
            return np.zeros(0, dtype=bool)
        nearby = self._near(points, reach + thickness)
        found = distances(points, self._outlines(nearby, thickness)) <= reach
        if len(left := points[~found]):
            found[~found] = distances(left, self._tight_spots(left, reach, thickness)) <= reach
        return found

    def _sides(self, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The corners of the triangles, and of the backs of those in open surfaces."""
        corners = self._points[self._skin.triangles[triangles]]
        return corners, corners[self._skin.two_sided[triangles], ::-1]

    def _outlines(self, nearby: np.ndarray, thickness: float) -> np.ndarray:
        """Points on the lines round each pinch: where the skin cuts itself, or a copy that floats `thickness` above."""
        copies, _ = _lifted(np.concatenate(self._sides(nearby)), thickness)
        copies += 0.01 * (copies.mean(axis=1, keepdims=True) - copies)  # Clear of a neighbour at a right angle
        count = len(self._points)
        points = np.concatenate([self._points, copies.reshape(-1, 3)])
        triangles = np.concatenate([self._skin.triangles[nearby], np.arange(count, len(points)).reshape(-1, 3)])
        labels = np.arange(len(points)).clip(max=count)  # Copies do not cut each other.
        pair, ends = crossing_points(points[triangles], crossing_pairs(points, triangles, labels))
        same = np.flatnonzero(pair[1:] == pair[:-1])
        counts = (lengths(ends[same + 1] - ends[same]) / _LINE_SPACING).astype(int) + 1
        line = np.repeat(same, counts)
        share = (np.arange(len(line)) - np.repeat(counts.cumsum() - counts, counts)) / np.repeat(counts, counts)
        return np.concatenate([ends, ends[line] + share[:, None] * (ends[line + 1] - ends[line])])

    def _tight_spots(self, points: np.ndarray, reach: float, thickness: float) -> np.ndarray:
        """Places within the outlines: the skin is buried in a collider, or has one just in front of it."""
        spots = []
        for corners, are_fronts in zip(self._sides(self._near(points, reach)), (True, False), strict=True):
            pieces, normals = _lifted(_cut_small(corners, points, reach), _LIFT)
            middles = pieces.mean(axis=1)
            in_reach = distances(middles, points) <= reach
            for middle, normal in zip(middles[in_reach].tolist(), normals[in_reach].tolist(), strict=True):
                hit, facing, _, distance = self._tree.ray_cast(middle, normal)
                if hit is None:
                    continue
                if distance + _LIFT <= thickness or (are_fronts and facing.dot(normal) > 0 and self.holds(middle)):
                    spots.append(middle)
        return np.reshape(spots, (-1, 3))


def _cut_small(corners: np.ndarray, points: np.ndarray, reach: float) -> np.ndarray:
    """Halve triangles until their sides are short, and keep the pieces near the points."""
    small = [np.empty((0, 3, 3))]
    while len(corners):
        corners = corners[may_touch(boxes(corners), (points - reach, points + reach))]
        sides = lengths(corners - np.roll(corners, -1, axis=1))
        done = sides.max(axis=1) <= _PIECE
        small.append(corners[done])
        order = (sides[~done].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[~done], order[..., None], axis=1).transpose(1, 0, 2)
        corners = np.concatenate([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
    return np.concatenate(small)


def _lifted(corners: np.ndarray, height: float) -> tuple[np.ndarray, np.ndarray]:
    """The triangles that have an area, moved along their normals, and the normals."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    has_area = lengths(normals) > 0
    normals = normals[has_area] / lengths(normals[has_area])[:, None]
    return corners[has_area] + height * normals[:, None], normals
