"""A body in its rest pose, as a tailor measures it. Z is up, and it faces -Y."""

import numpy as np
from bpy.types import Object
from mathutils.bvhtree import BVHTree

from meshes import Mesh
from readback import rest_surface

from .geometry import barycentric, edges_of


class Figure:
    def __init__(self, body: Object, *worn: Object) -> None:
        """`worn` are skinned garments that the next one must go over."""
        objects = (body, *worn)
        surfaces = [rest_surface(obj) for obj in objects]
        starts = np.cumsum([0, *(len(surface.points) for surface in surfaces)])
        self.points = np.concatenate([surface.points for surface in surfaces])
        self.triangles = np.concatenate([s.triangles + start for s, start in zip(surfaces, starts, strict=False)])
        self._skin = BVHTree.FromPolygons(surfaces[0].points.tolist(), surfaces[0].triangles.tolist())
        self._bones = [group.name for group in body.vertex_groups]
        self._weights = np.zeros((len(body.data.vertices), len(self._bones)))
        for vertex in body.data.vertices:
            for entry in vertex.groups:
                self._weights[vertex.index, entry.group] = entry.weight

    def tape(self, z: float, reach: float, centre_y: float, angles: np.ndarray) -> np.ndarray:
        """The radii of a tape measure at height `z`, drawn round all that is within `reach` of the middle in X."""
        a, b = self.points[edges_of(self.triangles)].transpose(1, 0, 2)
        cut = (a[:, 2] < z) != (b[:, 2] < z)
        a, b = a[cut], b[cut]
        section = (a + (b - a) * ((z - a[:, 2]) / (b[:, 2] - a[:, 2]))[:, None])[:, :2] - (0, centre_y)
        section = section[abs(section[:, 0]) < reach]
        normals = np.linspace(0, 2 * np.pi, 180, endpoint=False)
        support = (section @ (np.cos(normals), np.sin(normals))).max(axis=0)
        return (support / np.maximum(np.cos(angles[:, None] - normals), 1e-6)).min(axis=1)

    def lifted(self, points: np.ndarray, clearance: float) -> np.ndarray:
        """Move each point that is under the skin, or too near it, out to `clearance`."""
        nearest = [self._skin.find_nearest(point)[:2] for point in points.tolist()]
        spot, normal = np.array([(*spot, *normal) for spot, normal in nearest]).reshape(-1, 2, 3).transpose(1, 0, 2)
        away = points - spot
        height = np.copysign(np.linalg.norm(away, axis=1), (away * normal).sum(axis=1))[:, None]
        outward = np.divide(away, height, out=normal.copy(), where=abs(height) > 1e-5)
        return np.where(height < clearance, spot + clearance * outward, points)

    def wrapped(self, mesh: Mesh, held: np.ndarray, clearance: float, spacing: float) -> Mesh:
        """Smooth a roughly placed mesh and keep it off the skin. `held` vertices are not smoothed."""
        edges = edges_of(mesh.quads)
        start, end = np.concatenate([edges, edges[:, ::-1]]).T
        points, neighbours = self.lifted(mesh.points, clearance), np.bincount(start)[:, None]
        blur = (0.016 / spacing) ** 2  # The same reach in metres, whatever the spacing
        steps = int(blur) + 1
        for _ in range(10):
            for _ in range(steps):
                mean = np.stack([np.bincount(start, points[end, axis]) for axis in range(3)], axis=1) / neighbours
                points = np.where(held[:, None], points, points + 0.8 * blur / steps * (mean - points))
            points = self.lifted(points, clearance)
        return Mesh(points, mesh.quads)

    def weights_at(self, points: np.ndarray) -> dict[str, np.ndarray]:
        """The bone weights of the nearest skin."""
        nearest = [self._skin.find_nearest(point) for point in points.tolist()]
        corners = self.triangles[[hit[2] for hit in nearest]]
        shares = barycentric(np.array([hit[0] for hit in nearest]), self.points[corners]).clip(0, 1)
        return dict(zip(self._bones, np.einsum("nk,nkb->bn", shares, self._weights[corners]), strict=True))
