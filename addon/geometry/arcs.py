"""Decides how often a mesh must be sampled between two frames, for the solver to follow its path."""

import numpy as np

from .arrays import Floats, dot, lengths

MOST_PIECES = 8
_FAST = 0.1  # m a frame
_TURNING = np.radians(10)  # A frame
_TOLERANCE = 0.004  # m from a straight piece. The solver's cubics come several times nearer.


def _turn(before: Floats, after: Floats) -> Floats:
    """Of each triangle's first two edges, in radians."""
    first, second = (corners[:, 1:] - corners[:, :1] for corners in (before, after))
    along = dot(first, second)
    across = np.sqrt(np.maximum(dot(first, first) * dot(second, second) - along * along, 0))
    angles: Floats = np.maximum(*np.arctan2(across, along).T)
    return angles


def may_curve(before: Floats, after: Floats) -> bool:
    """Whether a look at the middle of the frame is worth its cost. Each argument is some triangles' corners."""
    travel = np.maximum.reduce(lengths(after - before).T.copy())
    moving = travel > 4 * _TOLERANCE
    return bool(travel.max() > _FAST or (moving.any() and (_turn(before[moving], after[moving]) > _TURNING).any()))


def pieces(before: Floats, middle: Floats, after: Floats) -> int:
    """How many even pieces the frame needs: 1, 2, 4 or 8. 0 means that its in-betweens must not be used."""
    travel = lengths(after - before).max()
    stepped = (
        travel > 4 * _TOLERANCE and min(lengths(middle - before).max(), lengths(after - middle).max()) < 0.01 * travel
    )  # Constant keys
    # Keys that wrap from 359° to 0° spin the long way round. A few crumpled triangles prove nothing.
    wrapped = np.mean(_turn(before, middle) + _turn(middle, after) > np.radians(200)) > 0.005
    if stepped or wrapped:
        return 0
    # Only the path counts. Along a straight one the solver's own timing is the smoother.
    chord, spoke = after - before, middle - before
    along = (dot(spoke, chord) / np.maximum(dot(chord, chord), 1e-300)).clip(0, 1)
    bulge = lengths(spoke - along[..., None] * chord).max()
    return next((count for count in (1, 2, 4) if bulge <= _TOLERANCE * count**2), MOST_PIECES)
