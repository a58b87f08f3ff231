"""The long shot's motion for the MakeHuman rig: run in, stop, turn, press the arms to the sides, sit and stand."""

from itertools import pairwise

import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion, Vector

from stage import ease

from .outfit import FPS

FRAMES = range(1001, 1301)
SPEED = 5.0  # m/s
STOPPING = range(1025, 1045)
STEPPING_BACK = range(1045, 1065)  # With a quarter turn, to stand in front of the chair
PRESSED = range(1072, 1084)
SITTING_DOWN = range(1092, 1120)
SEATED = range(1120, 1220)
STILL = SEATED[48:]  # A hem swings for a while after its wearer has stopped.
STANDING_UP = range(1220, 1248)
_STRIDE_FRAMES = 16
_PRESS = (20, 10)  # Degrees in at the shoulder and out at the elbow: the whole arm sinks 5 to 7 mm into the side.
_ARM = ("upperarm02", "lowerarm01")


def _over(frame: np.ndarray, span: range) -> np.ndarray:
    return ease(frame, span.start, span.stop)


def turn_by(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Quaternion:
    """Degrees about the rest pose's axes. A positive x swings a hanging limb back, and a positive y to the right."""
    return Euler(np.radians([x, y, z]), "YXZ").to_quaternion()


def _pose(rig: Object, frame: int) -> dict[str, Quaternion]:
    run = 1 - _over(frame, STOPPING)
    step = np.sin(np.pi * _over(frame, STEPPING_BACK))
    press = ease(frame, PRESSED.start - 8, PRESSED.start) - ease(frame, PRESSED.stop, PRESSED.stop + 8)
    sit = _over(frame, SITTING_DOWN) - _over(frame, STANDING_UP)
    lean = np.sin(np.pi * sit)  # Forward, to keep the weight over the feet
    pose = {"root": turn_by(x=6 * run + 14 * lean - 8 * sit), "spine04": turn_by(x=3 * run + 12 * lean + 6 * sit)}
    for side, sign in (("L", 1), ("R", -1)):
        phase = 2 * np.pi * (frame - FRAMES.start) / _STRIDE_FRAMES + (sign < 0) * np.pi
        hip = run * (18 + 32 * np.sin(phase)) + step * (5 + 10 * np.sin(phase)) + 72 * sit + 14 * lean
        knee = run * (50 + 38 * np.cos(phase + 0.5)) + step * (12 + 12 * np.cos(phase)) + 80 * sit
        pose[f"upperleg01.{side}"] = turn_by(x=-hip, y=sign * 6)
        pose[f"lowerleg01.{side}"] = turn_by(x=knee)
        # The arms rest 40° from the sides, with the elbows bent.
        swing = 30 * run * np.sin(phase) - 12 * sit
        pose[f"shoulder01.{side}"] = turn_by(y=sign * 6)
        pose[f"upperarm01.{side}"] = turn_by(x=swing, y=sign * (15 + _PRESS[0] * press))
        upper, lower = (Vector(rig.data.bones[f"{name}.{side}"].matrix_local.col[1][:3]) for name in _ARM)
        elbow = Quaternion(upper.cross(lower), np.radians(40 * run - 25 * (1 - run) - 12 * press))
        pose[f"lowerarm01.{side}"] = turn_by(y=-sign * _PRESS[1] * press) @ elbow
    return pose


def planted(rig: Object, pose: dict[str, Quaternion]) -> Vector:
    """How far the root must move for the feet to stay where they stood."""
    bones, offsets = rig.data.bones, []
    for side in "LR":
        chain = ["root", f"upperleg01.{side}", f"lowerleg01.{side}", f"foot.{side}"]
        place, turn = bones["root"].head_local.copy(), Quaternion()
        for name, child in pairwise(chain):
            turn = turn @ pose[name]
            place += turn @ (bones[child].head_local - bones[name].head_local)
        offsets.append(bones[chain[-1]].head_local - place)
    return (offsets[0] + offsets[1]) / 2 * Vector((0, 1, 1))


def _hips(rig: Object, pose: dict[str, Quaternion], frame: int) -> Vector:
    bounce = Vector((0, 0, -0.04 + 0.03 * np.cos(4 * np.pi * (frame - FRAMES.start - 4) / _STRIDE_FRAMES)))
    return bounce.lerp(planted(rig, pose), ease(frame, STOPPING.start, STOPPING.stop + 4))


def key_pose(rig: Object, pose: dict[str, Quaternion], shift: Vector, frame: int) -> None:
    """`shift` moves the root."""
    for name, turn in pose.items():
        bone = rig.pose.bones[name]
        axes = bone.bone.matrix_local.to_quaternion()
        bone.rotation_euler = (axes.inverted() @ turn @ axes).to_euler("XYZ", bone.rotation_euler)
        bone.keyframe_insert("rotation_euler", frame=frame)
    root = rig.pose.bones["root"]
    root.location = root.bone.matrix_local.to_quaternion().inverted() @ shift
    root.keyframe_insert("location", frame=frame)


def animate(rig: Object) -> None:
    """The rig's object carries the travel, and ends on the origin facing -Y."""
    frames = np.array(FRAMES)
    distance = np.cumsum(SPEED / FPS * (1 - _over(frames, STOPPING)))
    back = _over(frames, STEPPING_BACK)
    for index, frame in enumerate(FRAMES):
        rig.location = (distance[index] - distance[-1], -0.45 * (1 - back[index]), 0)
        rig.rotation_euler.z = np.pi / 2 * (1 - back[index])
        rig.keyframe_insert("location", frame=frame)
        rig.keyframe_insert("rotation_euler", frame=frame)
        pose = _pose(rig, frame)
        key_pose(rig, pose, _hips(rig, pose, frame), frame)
