"""Points that ride on a deforming surface."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Indices, area_vectors, dot, lengths, unit

_HANDLES = 192
_SKIN_TIGHT = 0.02  # m. Nearer than this, a garment follows the skin under it more than the body at large.


@dataclass(frozen=True, eq=False)
class Spots:
    """Places on a mesh."""

    triangles: Indices  # (k,)
    shares: Floats  # (k, 3), of each triangle's corners

    def __getitem__(self, which: Indices) -> "Spots":
        return Spots(self.triangles[which], self.shares[which])

    def on(self, points: Floats, triangles: Indices) -> Floats:
        return _mix(self.shares, points[triangles[self.triangles]])


def _mix(shares: Floats, corners: Floats) -> Floats:
    mixed: Floats = (shares[:, :, None] * corners).sum(axis=1)
    return mixed


def shares_of(places: Floats, corners: Floats) -> Floats:
    """The barycentric coordinates of places that lie in those triangles."""
    spokes = corners - places[:, None]
    areas = lengths(np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]])) + 1e-300
    shares: Floats = areas / areas.sum(axis=1, keepdims=True)
    return shares


def _frames(corners: Floats, normals: Floats) -> Floats:
    """(k, 3, 3): the rows are along the first edge, across it, and the normal."""
    across = unit(np.cross(normals, corners[:, 1] - corners[:, 0]))
    return np.stack([np.cross(across, normals), across, normals], axis=1)


def _smooth_frames(points: Floats, triangles: Indices, spots: Spots) -> Floats:
    """Their normals pass smoothly from one triangle to the next, so that a thick mesh does not crack over a fold."""
    areas, corners = area_vectors(points[triangles]), triangles[spots.triangles]
    sums = [np.bincount(triangles.ravel(), areas[:, axis].repeat(3), len(points)) for axis in range(3)]
    blended = _mix(spots.shares, unit(np.stack(sums, axis=1))[corners])
    # The face's own normal decides where its neighbours' cancel out.
    return _frames(points[corners], unit(blended + 0.01 * unit(areas[spots.triangles])))


def offsets_from(points: Floats, triangles: Indices, spots: Spots, riders: Floats) -> Floats:
    return dot(_smooth_frames(points, triangles, spots), (riders - spots.on(points, triangles))[:, None])


def ride(points: Floats, triangles: Indices, spots: Spots, offsets: Floats) -> Floats:
    """Where riders are, whose offsets were taken on another pose of the surface."""
    return spots.on(points, triangles) + _mix(offsets, _smooth_frames(points, triangles, spots))


class Binding:
    """Moves a garment with a body.

    Its nearest triangle alone would tear a skirt in two between the legs. So each vertex blends the motions of
    triangles all over the body by inverse distance (Shepard), and near the skin that blend is corrected to be exact.
    """

    def __init__(self, garment: Floats, body: Floats, triangles: Indices, nearest: Spots) -> None:
        self._triangles, self._nearest = triangles, nearest
        under = nearest.on(body, triangles)
        chosen = _spread(under, _HANDLES)
        self._handles = nearest[chosen]
        self._centres, self._frames = self._read_handles(body)
        self._weights = np.stack([1 / (lengths(garment - centre) + 1e-3) ** 6 for centre in under[chosen]], axis=1)
        self._weights /= self._weights.sum(axis=1, keepdims=True)
        self._tightness = 1 / (1 + (lengths(garment - under)[:, None] / _SKIN_TIGHT) ** 4)
        self._blended = np.hstack([garment - self._tightness * under, 1 - self._tightness])

    def _read_handles(self, body: Floats) -> tuple[Floats, Floats]:
        corners = body[self._triangles[self._handles.triangles]]
        return self._handles.on(body, self._triangles), _frames(corners, unit(area_vectors(corners)))

    def garment(self, body: Floats) -> Floats:
        centres, frames = self._read_handles(body)
        turns = frames.transpose(0, 2, 1) @ self._frames
        motions = np.concatenate([turns, (centres - dot(turns, self._centres[:, None]))[:, :, None]], axis=2)
        blend = (self._weights @ motions.reshape(-1, 12)).reshape(-1, 3, 4)
        return dot(blend, self._blended[:, None]) + self._tightness * self._nearest.on(body, self._triangles)


def _spread(points: Floats, most: int) -> Indices:
    """Each is the farthest from those before it."""
    chosen, distances = [0], lengths(points - points[0])
    while len(chosen) < most and distances.max() > 0:
        chosen.append(int(distances.argmax()))
        distances = np.minimum(distances, lengths(points - points[chosen[-1]]))
    return np.array(chosen)
