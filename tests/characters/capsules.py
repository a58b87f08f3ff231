"""A hanging sheet between two capsules that close through each other, hold and open."""

import numpy as np

import meshes
from stage import add_mesh, ease, key

from .outfit import Garment, Outfit, set_up

RADIUS = 0.05  # m
OPEN_GAP = 0.1  # m
FRAMES = range(1, 49)
CLOSING, OPENING = range(4, 16), range(26, 38)
PARTED = 30  # The first frame with room for the sheet again


def build(scale: float, overlap: float = 0.02) -> Outfit:
    """A negative `overlap` leaves a gap, for the same shot without the pinch."""
    mesh = meshes.sheet(0.5, max(8, round(50 * scale**0.5))).turned("x", 90).moved(0, 0, 0.75)
    sheet = Garment(add_mesh("Sheet", mesh), pins=mesh.points[:, 2] > 1 - 1e-6)
    time = np.array(FRAMES)
    closed = ease(time, CLOSING.start, CLOSING.stop) - ease(time, OPENING.start, OPENING.stop)
    gap = OPEN_GAP - (OPEN_GAP + overlap) * closed
    capsule = meshes.capsule(0.2, RADIUS, RADIUS, 6, 4).moved(0, 0, 0.1).turned("y", 90).moved(0, 0, 0.72)
    colliders = [add_mesh(name, capsule) for name in ("Front", "Back")]
    for collider, side in zip(colliders, (-1, 1), strict=True):
        key(collider, "location", 1, side * (RADIUS + gap / 2))
    return set_up(Outfit(FRAMES, [sheet], colliders))
