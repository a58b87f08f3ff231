"""The settings that builtin.py gives Blender's own solvers. Names are Blender's."""

from dataclasses import dataclass, field
from typing import Any

TIERS = ("default", "careful", "softbody")


@dataclass(frozen=True)
class Settings:
    body: dict[str, Any]  # ClothSettings or SoftBodySettings
    contact: dict[str, Any] = field(default_factory=dict)  # ClothCollisionSettings
    collider: dict[str, Any] = field(default_factory=dict)  # CollisionSettings
    self_gap: float = 0.2  # Self-collision distance, in mean edge lengths
    collider_gap: float = 0.008  # Metres, split between the part and the collider
    triangulate: bool = False  # Quads shear by folding, as their diagonals do not resist compression.
    solver: str = "CLOTH"


def _springs(stretch: float, damping: float, compression: float, compression_damping: float) -> dict[str, float]:
    return {
        "tension_stiffness": stretch,
        "shear_stiffness": stretch,
        "tension_damping": damping,
        "shear_damping": damping,
        "compression_stiffness": compression,
        "compression_damping": compression_damping,
    }


COTTON = {"quality": 5, "mass": 0.3, "bending_stiffness": 0.5, "air_damping": 1.0} | _springs(15, 5, 15, 5)
STUFFING = {"use_internal_springs": True, "use_pressure": True}


def _careful(
    quality: int,
    rounds: int,
    stretch: float,
    self_gap: float,
    collider_gap: float = 0.012,
    compression: tuple[float, float] = (15, 5),
    self_friction: float = 5,
) -> Settings:
    """Stiff in tension but soft in compression, which gives fewer crossings than stiff in both."""
    body = COTTON | {"quality": quality, "bending_stiffness": 1} | _springs(stretch, 25, *compression)
    contact = {"collision_quality": rounds, "self_friction": self_friction}
    return Settings(body, contact, self_gap=self_gap, collider_gap=collider_gap, triangulate=True)


CAREFUL = {
    "drape": _careful(22, 4, 600, 0.26, collider_gap=0.016),
    "twist": _careful(30, 5, 100, 0.33, self_friction=0),
    "stack": _careful(16, 3, 600, 0.2, collider_gap=0.014),
    "skirt": _careful(20, 4, 400, 0.26),
    "pillow": _careful(10, 3, 300, 0.2, compression=(300, 25)),
    "flesh": Settings(
        COTTON | STUFFING | {"quality": 28}, {"collision_quality": 4, "self_friction": 40}, self_gap=0.22
    ),
}

# Stiffer bending with less mass diverges.
SOFT_BODY = Settings(
    {"use_goal": False, "mass": 0.1, "pull": 0.9, "push": 0.9, "damping": 0.5, "bend": 1},
    collider={"thickness_inner": 0.02},
    solver="SOFT_BODY",
)


def settings_for(shot: str, tier: str) -> Settings:
    if tier == "default":
        return Settings(COTTON | STUFFING if shot == "flesh" else COTTON)
    return SOFT_BODY if tier == "softbody" else CAREFUL[shot]
