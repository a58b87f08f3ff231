"""Quad meshes as plain arrays, so that every Blender version gets the same geometry."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np


class Mesh(NamedTuple):
    points: np.ndarray  # (n, 3), metres
    quads: np.ndarray  # (m, 4), counter-clockwise seen from outside

    def moved(self, x: float, y: float, z: float) -> "Mesh":
        return Mesh(self.points + np.array([x, y, z]), self.quads)

    def scaled(self, x: float, y: float, z: float) -> "Mesh":
        return Mesh(self.points * (x, y, z), self.quads)

    def turned(self, axis: str, degrees: float) -> "Mesh":
        i, j = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        rotation = np.eye(3)
        rotation[[i, i, j, j], [i, j, i, j]] = cos, -sin, sin, cos
        return Mesh(self.points @ rotation.T, self.quads)


def patch(points: np.ndarray, wrap_rows: bool = False, wrap_columns: bool = False) -> Mesh:
    """Connect a (rows, columns, 3) array of points with quads."""
    rows, columns = points.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    index = np.pad(index, ((0, int(wrap_rows)), (0, int(wrap_columns))), mode="wrap")
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    return Mesh(points.reshape(-1, 3), quads.reshape(-1, 4))


def sheet(size: float, side: int) -> Mesh:
    """A square of side x side vertices in the XY plane, facing up."""
    x, y = np.meshgrid(*[np.linspace(-size / 2, size / 2, side)] * 2)
    return patch(np.stack([x, y, np.zeros_like(x)], axis=-1))


def tube(z: np.ndarray, radius_x: np.ndarray, radius_y: np.ndarray, around: int) -> Mesh:
    """An open tube with one elliptical ring at each of the rising heights `z`."""
    angle = np.linspace(0, 2 * np.pi, around, endpoint=False)
    x, y = np.outer(radius_x, np.cos(angle)), np.outer(radius_y, np.sin(angle))
    return patch(np.stack([x, y, np.outer(z, np.ones(around))], axis=-1), wrap_columns=True)


def blocks(cells: Iterable[tuple[int, int, int]], cuts: int) -> Mesh:
    """The skin of a union of unit cubes, each visible side cut into cuts x cuts quads."""
    solid = set(cells)
    corners = []
    for cell, axis, side in product(sorted(solid), range(3), (0, 1)):
        normal, u, v = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        if tuple(cell + (2 * side - 1) * normal) in solid:
            continue
        i, j = np.mgrid[: cuts + 1, : cuts + 1][..., None]
        face = patch((cell + side * normal) * cuts + j * u + i * v)
        corners.append(face.points[face.quads if side else face.quads[:, ::-1]])
    points, index = np.unique(np.concatenate(corners).reshape(-1, 3), axis=0, return_inverse=True)
    return Mesh(points / cuts, index.reshape(-1, 4))


def smoothed(mesh: Mesh, amount: float) -> Mesh:
    """Blur a closed mesh; an `amount` of 1 is one full step towards the neighbours' mean."""
    start, end = mesh.quads.ravel(), np.roll(mesh.quads, 1, axis=1).ravel()
    points, steps = mesh.points, int(2 * amount) + 1
    for _ in range(steps):
        total = np.stack([np.bincount(start, points[end, k]) for k in range(3)], axis=1)
        points = points + amount / steps * (total / np.bincount(start)[:, None] - points)
    return Mesh(points, mesh.quads)


def ball(radius: float, cuts: int) -> Mesh:
    """A sphere of 6 * cuts**2 even quads."""
    cube = blocks([(0, 0, 0)], cuts)
    points = np.tan((cube.points - 0.5) * np.pi / 2)
    return Mesh(radius * points / np.linalg.norm(points, axis=1, keepdims=True), cube.quads)


def capsule(length: float, top_radius: float, bottom_radius: float, cuts: int, rings: int) -> Mesh:
    """A closed, tapered rod whose end caps are centred on z = 0 and z = -length."""
    rod = blocks([(0, 0, k) for k in range(rings + 1)], cuts)
    along = np.clip(rod.points[:, 2] - 0.5, 0, rings)
    outward = np.tan((rod.points - 0.5 - np.outer(along, (0, 0, 1))) * np.pi / 2)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    radius = np.interp(along, (0, rings), (bottom_radius, top_radius))
    centre = np.outer(along / rings - 1, (0, 0, length))
    return Mesh(centre + radius[:, None] * outward, rod.quads)


def pebble(cuts: int) -> Mesh:
    """A lumpy, flattened ball about 32 cm across."""
    sphere = ball(1.0, cuts)
    x, y, z = sphere.points.T
    lumps = 1 + 0.10 * np.sin(3 * x + 1) * np.cos(4 * y) + 0.06 * np.sin(4 * z + 2 * x)
    return Mesh(sphere.points * lumps[:, None], sphere.quads).scaled(0.17, 0.15, 0.09)


def bagel(around: int, across: int) -> Mesh:
    """A ring of uneven thickness about 29 cm across."""
    u, v = np.meshgrid(*(np.linspace(0, 2 * np.pi, n, endpoint=False) for n in (around, across)))
    thickness = 0.045 + 0.007 * np.sin(3 * u)
    reach = 0.1 + thickness * np.cos(v)
    points = np.stack([reach * np.cos(u), reach * np.sin(u), thickness * np.sin(v)], axis=-1)
    return patch(points, wrap_rows=True, wrap_columns=True)


def critter(cuts: int) -> Mesh:
    """A round body with four limbs about 18 cm long and 4 cm thick."""
    compass = ((1, 0), (-1, 0), (0, 1), (0, -1))
    body = [*product((-1, 0, 1), (-1, 0, 1), (0,)), *((x, y, 1) for x, y in ((0, 0), *compass))]
    limbs = [(x * k, y * k, 0) for x, y in compass for k in range(2, 6)]
    skin = smoothed(blocks(body + limbs, cuts), 0.5 * cuts**2)
    return skin.moved(-0.5, -0.5, -0.5).scaled(0.047, 0.047, 0.047)
