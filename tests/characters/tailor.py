"""Quad garments, cut to a figure's measurements. `spacing` is about the length of an edge, in metres."""

from typing import NamedTuple

import numpy as np

from meshes import Mesh, patch

from .figure import Figure
from .geometry import border, evenly, joined, lengths, welded

WAISTBAND_CLEARANCE = 0.005  # m
_TURN = np.linspace(0, 2 * np.pi, 181)


class SkirtCut(NamedTuple):
    waist: float  # Height
    length: float
    flare: float  # Radius gained for each metre of drop
    centre_y: float
    reach: float  # In X; the hands are farther out.


class ShirtCut(NamedTuple):
    hem: float  # Height
    chest: float  # Height of the bottom of the armholes
    centre_y: float
    reach: float  # In X; the arms are farther out.
    neck: tuple[float, float, float]  # The left end of the neckline
    shoulder: tuple[float, float, float]  # The top of the left armhole
    cuff: tuple[float, float, float]  # The middle of the left cuff
    arm: tuple[float, float, float]  # The left upper arm's direction
    sleeve_radius: float
    ease: float  # Room between the shirt and the skin


def _count(length: float, spacing: float) -> int:
    return max(2, round(length / spacing))


def _ring(radii: np.ndarray, centre_y: float, z: float) -> np.ndarray:
    return np.column_stack([radii * np.cos(_TURN), centre_y + radii * np.sin(_TURN), np.full_like(radii, z)])


def _hanging(figure: Figure, heights: np.ndarray, cut: SkirtCut | ShirtCut) -> np.ndarray:
    """Radii at falling heights, for cloth that hangs from the widest place above it."""
    return np.maximum.accumulate([figure.tape(z, cut.reach, cut.centre_y, _TURN) for z in heights])


def skirt(figure: Figure, cut: SkirtCut, spacing: float) -> tuple[Mesh, np.ndarray]:
    """An A-line skirt, and for each vertex the waistband's vertex above it."""
    drop = np.linspace(0, cut.length, _count(cut.length * np.hypot(1, cut.flare), spacing) + 1)
    body = _hanging(figure, cut.waist - drop, cut) + WAISTBAND_CLEARANCE
    over_the_hips = body + 0.008 * (1 - np.exp(-drop / 0.03))[:, None]
    radii = np.maximum(over_the_hips, body[0] + cut.flare * drop[:, None])
    around = _count(2 * np.pi * radii.mean(), spacing)
    rows = [evenly(_ring(row, cut.centre_y, cut.waist - z), around)[:-1] for row, z in zip(radii, drop, strict=True)]
    mesh = patch(np.array(rows), wrap_columns=True)
    return Mesh(mesh.points, mesh.quads[:, ::-1]), np.arange(len(mesh.points)) % around


def _filled(bottom: np.ndarray, top: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The Coons patch between four curves."""
    u, v = np.linspace(0, 1, len(bottom))[:, None], np.linspace(0, 1, len(first))[:, None, None]
    ruled = (1 - v) * bottom + v * top
    return ruled + (1 - u) * (first[:, None] - ruled[:, :1]) + u * (last[:, None] - ruled[:, -1:])


def _top_edge(cut: ShirtCut, side: int, columns: int) -> np.ndarray:
    """From the left shoulder to the right one, by way of the neckline."""
    neck, shoulder = np.array(cut.neck), np.array(cut.shoulder)
    seam = max(1, round(columns * (shoulder - neck)[0] / (2 * (shoulder - neck)[0] + 2.6 * neck[0])))
    angle = np.linspace(0, np.pi, columns - 2 * seam + 1)[1:-1, None]
    scoop = np.array([0, side * 0.9, -0.45 if side < 0 else 0]) * neck[0]
    neckline = neck * (0, 1, 1) + np.cos(angle) * neck * (1, 0, 0) + np.sin(angle) * scoop
    left = np.linspace(shoulder, neck, seam + 1)
    return np.concatenate([left, neckline, left[::-1] * (-1, 1, 1)])


def _sleeve(cut: ShirtCut, side: int, armhole: np.ndarray, spacing: float) -> np.ndarray:
    """The front or the back of the left sleeve."""
    up = np.cross(cut.arm, (0, 1, 0))
    across = side * np.cross(up, cut.arm)
    angle = np.linspace(0, np.pi, len(armhole))[:, None]
    circle = np.sin(angle) * across / lengths(across) - np.cos(angle) * up / lengths(up)
    cuff = cut.cuff + cut.sleeve_radius * circle
    return np.linspace(armhole, cuff, _count(lengths(cuff - armhole).mean(), spacing) + 1)


def shirt(figure: Figure, cut: ShirtCut, spacing: float) -> Mesh:
    """A T-shirt with set-in sleeves, in one piece."""
    heights = np.linspace(cut.chest, cut.hem, _count(cut.chest - cut.hem, spacing) + 1)
    radii = _hanging(figure, heights, cut) + cut.ease
    rings = np.array([_ring(row, cut.centre_y, z) for row, z in zip(radii, heights, strict=True)])[::-1]
    columns, half = _count(np.pi * radii[0].mean(), spacing), len(_TURN) // 2
    armhole_rows = _count(1.25 * (cut.shoulder[2] - cut.chest), spacing)
    panels = []
    for side, halves in ((1, rings[:, : half + 1]), (-1, rings[:, : half - 1 : -1])):
        trunk = np.array([evenly(ring, columns) for ring in halves])
        angle = np.linspace(0, np.pi, armhole_rows + 1)[:, None]
        bulge = np.sin(angle) * (0, side * 1.1 * cut.sleeve_radius, 0)
        left, right = (
            corner + (1 - np.cos(angle)) / 2 * (np.multiply(cut.shoulder, (x, 1, 1)) - corner) + bulge
            for corner, x in ((trunk[-1, 0], 1), (trunk[-1, -1], -1))
        )
        yoke = _filled(trunk[-1], _top_edge(cut, side, columns), left, right)
        mirror = (-1, 1, 1)
        sleeves = _sleeve(cut, side, left, spacing), (_sleeve(cut, side, right * mirror, spacing) * mirror)[:, ::-1]
        panels += [patch(grid[:, ::side]) for grid in (trunk, yoke, *sleeves)]
    mesh = welded(joined(panels))
    return figure.wrapped(mesh, border(mesh.quads), cut.ease, spacing)
