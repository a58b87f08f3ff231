"""Reads one member on one frame into arrays, and refuses what cannot be simulated."""

import hashlib
from typing import Any

import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from ..errors import SuppleError
from ..shot.poses import Pose
from .cast import Member
from .nodes import WEIGHTS

_FLATTEST_SCALE = 1e-7  # Of the largest: below float32's resolution, so the cache could not hold the result


def _array(items: Any, name: str, width: int, dtype: type) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def has_weights(obj: Object, mesh: Mesh, name: str) -> bool:
    """A vertex group, or the like from Geometry Nodes. A UV map or a colour of that name is not one."""
    attribute = mesh.attributes.get(name)
    return name in obj.vertex_groups or bool(attribute and attribute.data_type in ("FLOAT", "BOOLEAN", "INT"))


def read_pose(member: Member, mesh: Mesh, matrix: NDArray[np.float64], frame: int, *, first: bool) -> Pose:
    name = member.name
    points = _array(mesh.attributes["position"].data, "vector", 3, np.float32)
    if not np.isfinite(points).all():
        vertex = np.flatnonzero(~np.isfinite(points).all(axis=1))[0]
        raise SuppleError(
            f'"{name}" has a coordinate that is not a finite number (NaN) at vertex {vertex} on frame {frame}. '
            "Move or delete that vertex, or mend the modifier that makes it."
        )
    if not np.isfinite(matrix).all():
        raise SuppleError(
            f'"{name}" has a transform that is not a finite number (NaN) on frame {frame}. '
            "Set its location, rotation and scale again, and check its parents and drivers."
        )
    scales = np.linalg.svd(matrix[:, :3], compute_uv=False)
    if scales[2] <= _FLATTEST_SCALE * scales[0] and (first or member.simulated):  # A collider may shrink away later.
        raise SuppleError(
            f'"{name}" has a scale of zero on frame {frame}. Set its scale, and its parents\', to more than zero on '
            "every axis."
        )
    if not member.pin_group:
        return Pose(points, matrix)
    weights = _array(mesh.attributes[WEIGHTS].data, "value", 1, np.float32)
    return Pose(points, matrix, np.nan_to_num(weights).clip(0, 1))


def read_triangles(mesh: Mesh, pose: Pose) -> NDArray[np.int32]:
    """Blender's own split, wound so that a mirrored object still faces outward."""
    mesh.calc_loop_triangles()
    triangles = _array(mesh.loop_triangles, "vertices", 3, np.int32)
    return triangles[:, [0, 2, 1]] if np.linalg.det(pose.matrix[:, :3]) < 0 else triangles


def topology(mesh: Mesh) -> str:
    corners, starts = _array(mesh.loops, "vertex_index", 1, np.int32), _array(mesh.polygons, "loop_start", 1, np.int32)
    return hashlib.sha256(np.concatenate([corners, starts]).astype("<i4").tobytes()).hexdigest()[:16]


def median_edge(pose: Pose, triangles: NDArray[np.int32]) -> float:
    """In metres. Collapsed edges do not count."""
    corners = pose.world_points[triangles]
    lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    return float(np.median(lengths[lengths > 0])) if lengths.any() else np.inf
