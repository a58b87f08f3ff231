"""Scenes of MakeHuman's body, which faces -Y."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Quaternion, Vector

from readback import rest_surface
from stage import add_group, ease, key
from tests.characters import makehuman
from tests.characters.choreography import key_pose, planted, turn_by

from .creature import Creature, rigged

JUMP = range(1, 49)
BLINK = 20  # The frame on which the eyes are shut
STILL, STOP = 4, 14  # Of the sudden stop: the last frames of standing and of moving, at 24 frames a second
BENT = 16  # The frame from which the elbow is held
_SIDES = (("L", 1), ("R", -1))
_NAVEL, _EYE = np.array([0, -0.11, 1.0]), np.array([0.031, -0.14, 1.546])


def belly_of(points: np.ndarray) -> np.ndarray:
    """Painted with a hard edge, which is the worst for a crease."""
    x, y, z = (points - _NAVEL).T
    return ((x / 0.135) ** 2 + (z / 0.125) ** 2 < 1) & (y < 0.1)


def _jump(rig: Object) -> None:
    for frame in JUMP:
        crouch = ease(frame, 2, 11) - ease(frame, 11, 16) + 0.8 * (ease(frame, 26, 30) - ease(frame, 30, 40))
        swing = 25 * crouch - 70 * (ease(frame, 11, 19) - ease(frame, 22, 36))
        pose = {"root": turn_by(x=20 * crouch), "spine04": turn_by(x=10 * crouch)}
        for side, sign in _SIDES:
            pose[f"upperleg01.{side}"] = turn_by(x=-65 * crouch)
            pose[f"lowerleg01.{side}"] = turn_by(x=80 * crouch)
            pose[f"foot.{side}"] = turn_by(x=-35 * crouch)
            pose[f"upperarm01.{side}"] = turn_by(x=swing, y=sign * 15)
        height = max(9.81 / 2 * (frame - 15) * (27 - frame) / 24**2, 0)
        key_pose(rig, pose, planted(rig, pose) + Vector((0, 0, height)), frame)


def _add_blink(body: Object) -> None:
    points = rest_surface(body).points
    x, y, z = (np.column_stack([abs(points[:, 0]), points[:, 1:]]) - _EYE).T
    lid = np.exp(-((x / 0.014) ** 2) - ((z - 0.004) / 0.008) ** 2) * (z > 0) * (y < 0.02)
    body.shape_key_add(name="Basis")
    blink = body.shape_key_add(name="Blink")
    blink.data.foreach_set("co", (points - np.outer(lid, (0, 0.001, 0.008))).ravel())
    for frame, value in ((BLINK - 3, 0), (BLINK, 1), (BLINK + 4, 0)):
        blink.value = value
        blink.keyframe_insert("value", frame=frame)


def jumper() -> Creature:
    body, rig = makehuman.add_rigged_body()
    _jump(rig)
    _add_blink(body)
    return rigged(Creature(body, JUMP))


def _with_a_belly(body: Object, frames: range) -> Creature:
    belly = belly_of(rest_surface(body).points)
    return rigged(Creature(body, frames, focus=belly), region_group=add_group(body, "Belly", belly))


def belly() -> Creature:
    """The same jump, with only the belly painted."""
    return _with_a_belly(jumper().body, JUMP)


def sudden_stop(rate: int = 24) -> Creature:
    """He stands, is lowered at 1 m/s, and stops dead. `rate` is a multiple of 24 frames a second."""
    body, rig = makehuman.add_rigged_body()
    bpy.context.scene.render.fps = rate
    time = 1 + np.arange(36 * rate // 24) * 24 / rate
    speed = ease(time, STILL, STILL + 6) * (1 - ease(time, STOP - 1, STOP))
    key(rig, "location", 2, -np.cumsum(speed) / rate)
    return _with_a_belly(body, range(1, len(time) + 1))


def elbow() -> Creature:
    """The left one is bent until the forearm sinks into the upper arm, held, and opened."""
    body, rig = makehuman.add_rigged_body()
    upper, lower = (rig.data.bones[f"{name}.L"] for name in ("upperarm02", "lowerarm01"))
    axis = Vector(upper.matrix_local.col[1][:3]).cross(Vector(lower.matrix_local.col[1][:3]))
    frames = range(1, 49)
    for frame in frames:
        angle = np.radians(105) * (ease(frame, 2, BENT) - ease(frame, 28, 38))
        key_pose(rig, {lower.name: Quaternion(axis, angle)}, Vector(), frame)
    near = np.linalg.norm(rest_surface(body).points - lower.head_local, axis=1) < 0.16
    near &= rest_surface(body).points[:, 0] > 0.18
    return rigged(Creature(body, frames, focus=near, view=tuple(-axis)), region_group=add_group(body, "Elbow", near))


def trespasser(limb: str = "arm") -> Creature:
    """An animator's mistake: the arms are swung right into the trunk and out again, or the legs through each other."""
    body, rig = makehuman.add_rigged_body()
    for frame in JUMP:
        share = ease(frame, 2, 14) - ease(frame, 22, 34)
        arms = {f"upperarm01.{side}": turn_by(x=18 * share, y=sign * 62 * share) for side, sign in _SIDES}
        legs = {f"upperleg01.{side}": turn_by(y=sign * 24 * share) for side, sign in _SIDES}
        key_pose(rig, arms if limb == "arm" else legs, Vector(), frame)
    return rigged(Creature(body, JUMP, view=(0.3, -1, 0.1)))
