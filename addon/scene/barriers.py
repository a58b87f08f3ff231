"""The invisible walls and spheres that Empties stand for, as triangles that face the cloth."""

from functools import cache

import bmesh
import numpy as np
from bpy.types import Object

from ..geometry import rigid
from ..geometry.arrays import Floats, Indices, area_vectors, dot, unit

_REACH = 100.0  # m
_RINGS, _SPOKES = 9, 8
_ROUNDNESS = 3e-4  # m between the sphere and its triangles, until there would be over 20,000 of them


def matrix(empty: Object, placement: Floats) -> Floats:
    """From the barrier's own points to metres. `placement` is the Empty's."""
    if empty.supple.collider.shape == "SPHERE":
        sized: Floats = placement * (*[empty.empty_display_size] * 3, 1)
        return sized
    wall = rigid.part_of(placement)[:3]
    return wall if dot(wall[:, 2], placement[:, 2]) >= 0 else wall * (1, -1, -1, 1)


def mesh(empty: Object, to_metres: Floats) -> tuple[Floats, Indices]:
    settings = empty.supple.collider
    if settings.shape == "WALL":
        return _wall()
    radius = np.linalg.norm(to_metres[:, :3], axis=0).max()
    level = next((level for level in (3, 4, 5) if radius * (1 - _sphere(level)[2]) <= _ROUNDNESS), 6)
    points, triangles, nearest = _sphere(level)
    # Either way the triangles stand on the cloth's side of the true sphere.
    return (points, triangles[:, ::-1]) if settings.inside else (points / nearest, triangles)


def _wall() -> tuple[Floats, Indices]:
    """Rings that double in size, so that a wall that turns has small, slow triangles near its middle."""
    angles, radii = (
        np.arange(_SPOKES) * 2 * np.pi / _SPOKES,
        _REACH / np.cos(np.pi / _SPOKES) / 2.0 ** np.arange(_RINGS),
    )
    rim = np.stack([np.cos(angles), np.sin(angles), np.zeros(_SPOKES)], axis=1)
    at = np.arange(_RINGS * _SPOKES).reshape(_RINGS, _SPOKES)
    onward, centre = np.roll(at, -1, axis=1), np.full((1, _SPOKES), at.size)
    bands = (at, onward, np.vstack([at[1:], centre])), (onward[:-1], onward[1:], at[1:])
    triangles = np.vstack([np.stack(corners, axis=-1).reshape(-1, 3) for corners in bands])
    return np.vstack([*(radius * rim for radius in radii), np.zeros(3)]), triangles


@cache
def _sphere(level: int) -> tuple[Floats, Indices, float]:
    """Of radius 1, with the least distance from its centre to a triangle."""
    ball = bmesh.new()
    bmesh.ops.create_icosphere(ball, subdivisions=level, radius=1)
    ball.verts.index_update()
    points = np.array([vertex.co for vertex in ball.verts], dtype=np.float64)
    triangles = np.array([[vertex.index for vertex in face.verts] for face in ball.faces])
    ball.free()
    return points, triangles, float(dot(unit(area_vectors(points[triangles])), points[triangles[:, 0]]).min())
