"""What an audit of a Supple bake must show."""

import math

from audit import Report
from shots import Shot

STRETCH_TOLERANCE = 0.002  # Beyond the fabric's strain limit
PIN_TOLERANCE = 1e-4  # m
SEAM_TOLERANCE = 1e-5  # m; a closed seam's two sides are one position in single precision.
VOLUME_TOLERANCE = 0.1  # Of the rest volume


def faults(shot: Shot, audit: Report) -> list[str]:
    """Describe each measure that is out of bounds. The audit pools its parts, so a shot is all cloth or all flesh."""
    bounds = {"frames_with_nan": (0, 0), "frames_with_crossings": (0, 0)}
    if shot.cloth:
        bounds["stretch_max"] = (0, 1 + max(part.fabric.strain_limit for part in shot.cloth) + STRETCH_TOLERANCE)
    if any(part.sewn for part in shot.cloth):
        bounds["seam_gap_end"] = (0, SEAM_TOLERANCE)
    if shot.flesh:
        bounds["volume_ratio_min"] = (1 - VOLUME_TOLERANCE, math.inf)
        bounds["volume_ratio_max"] = (0, 1 + VOLUME_TOLERANCE)
    if any(part.pin_group for part in shot.parts):
        bounds["pin_error"] = (0, PIN_TOLERANCE)
    return [
        f"{name} is {audit[name]}, outside [{low:g}, {high:g}]"
        for name, (low, high) in bounds.items()
        if audit[name] is None or not low <= audit[name] <= high
    ]
