"""Poses a rig for a while, without touching its pose, its keys or its drivers.

Each bone gets a last constraint that copies an Empty. So it works on a linked rig too, and all that hangs on the
bones comes along: skin, children, hooks and corrective shapes.
"""

from contextlib import ExitStack

import bpy
from bpy.types import Bone, Object, PoseBone
from mathutils import Matrix

from . import rigs


class Puppet:
    def __init__(self, rig: Object, posed: dict[str, Matrix], undo: ExitStack) -> None:
        bones = sorted(rig.data.bones, key=lambda bone: len(bone.parent_recursive))
        self._rest = {bone.name: bone.matrix_local.copy() for bone in bones}
        self._posed = posed
        skinned = rigs.skinned_bones(rig)
        self._hips = rigs.hips(rig, skinned) or bones[0].name
        self._size = max((bone.tail_local - self._rest[self._hips].translation).length for bone in bones) or 1.0
        self._hangs_on = {bone.name: self._support(bone, skinned) for bone in bones if bone.name != self._hips}
        self._handles = {bone.name: bpy.data.objects.new("Supple", None) for bone in bones}
        undo.callback(bpy.data.batch_remove, list(self._handles.values()))
        for name, handle in self._handles.items():
            _string_up(rig.pose.bones[name], handle, undo)

    @staticmethod
    def read(evaluated: Object) -> dict[str, Matrix]:
        """A rig's pose, to be taken before any rig is strung up."""
        return {bone.name: bone.matrix.copy() for bone in evaluated.pose.bones}

    def _support(self, bone: Bone, skinned: list[str]) -> str:
        """Its parent, unless the bone left that behind to travel with the hips, as a control bone does."""
        if bone.parent is None:
            return self._hips
        if bone.use_connect or any(parent.name in skinned for parent in bone.parent_recursive):
            return str(bone.parent.name)
        return min((bone.parent.name, self._hips), key=lambda support: self._change(bone.name, support))

    def _relative(self, name: str, support: str) -> tuple[Matrix, Matrix]:
        rest, posed = (matrices[support].inverted_safe() @ matrices[name] for matrices in (self._rest, self._posed))
        return rest, posed

    def _change(self, name: str, support: str) -> float:
        rest, posed = self._relative(name, support)
        turn = 1 - abs(rest.to_quaternion().dot(posed.to_quaternion()))
        return float(turn + (posed.translation - rest.translation).length / self._size)

    def rest(self) -> None:
        for name, handle in self._handles.items():
            handle.matrix_basis = self._rest[name]

    def ease(self, share: float) -> None:
        """Bend each joint that share of the way from rest to the pose. The hips stay where the pose has them."""
        placed = {self._hips: self._posed[self._hips]}
        for name, support in self._hangs_on.items():
            rest, posed = self._relative(name, support)
            placed[name] = placed[support] @ rest.lerp(posed, share)
        for name, handle in self._handles.items():
            handle.matrix_basis = placed[name]


def _string_up(bone: PoseBone, handle: Object, undo: ExitStack) -> None:
    constraints = bone.constraints
    for solver in constraints:
        if solver.type in ("IK", "SPLINE_IK") and not solver.mute:  # These have the last word wherever they stand.
            solver.mute = True
            undo.callback(setattr, solver, "mute", False)
    if constraints.active:
        undo.callback(setattr, constraints, "active", constraints.active)
    string = constraints.new("COPY_TRANSFORMS")
    undo.callback(constraints.remove, string)
    string.target, string.owner_space = handle, "POSE"
