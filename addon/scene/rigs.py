"""Finds the rigs that move an object, and the root that carries it through the scene."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import bpy
from bpy.types import Object

from ..errors import SuppleError
from ..parameters.groups import CACHED_KINDS
from . import stack

_DRIVEN_BY = {"ARMATURE": "object", "HOOK": "object", "MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}
_VERTICES_ASKED = 2000  # Of each mesh, to learn which bones have skin


class Root(NamedTuple):
    uid: int
    bone: str = ""


def moving(obj: Object) -> list[Object]:
    """The armatures that deform or carry an object, the most direct first."""
    found = [obj]
    for each in found:
        found += [mover for mover in dict.fromkeys(_movers(each)) if mover and mover not in found]
    return [each for each in found if each.type == "ARMATURE"]


def _movers(obj: Object) -> Iterator[Object | None]:
    if obj.supple.kind in CACHED_KINDS and obj.supple.kind != "FOLLOWER":
        yield obj.supple.bind_to
    for modifier in obj.modifiers:
        if modifier.type in _DRIVEN_BY and modifier.show_viewport and _feeds(obj, modifier):
            yield getattr(modifier, _DRIVEN_BY[modifier.type])
    yield obj.parent
    for constraint in obj.constraints:
        if constraint.type in ("CHILD_OF", "COPY_TRANSFORMS") and constraint.enabled:
            yield constraint.target


def _feeds(obj: Object, modifier: bpy.types.Modifier) -> bool:
    return obj.supple.kind not in CACHED_KINDS or modifier in stack.above(obj)


class RootFinder:
    """Remembers each rig's hips, which take a while to find."""

    def __init__(self) -> None:
        self._hips: dict[Object, str] = {}

    def root(self, obj: Object, seen: tuple[Object, ...] = ()) -> Root | None:
        """Cloth that nothing holds or carries has none: its own transform means nothing to it."""
        settings = obj.supple
        carrier = settings.root or next(iter(moving(obj)), None)
        if carrier and carrier.type == "ARMATURE":
            if settings.root_bone and settings.root_bone not in carrier.data.bones:
                raise SuppleError(
                    f'"{obj.name_full}" has the Root Bone "{settings.root_bone}", which "{carrier.name_full}" lacks. '
                    "Choose another, or leave it empty."
                )
            return Root(carrier.session_uid, settings.root_bone or self.hips(carrier))
        if carrier:
            return Root(carrier.session_uid)
        if settings.kind == "COLLIDER":
            return Root(obj.session_uid)
        if (holder := settings.bind_to or settings.attach_to) and holder not in seen:
            return self.root(holder, (*seen, obj))
        return Root(obj.session_uid) if obj.parent or settings.pin_group or settings.leash_distance else None

    def hips(self, rig: Object) -> str:
        """The skinned bone with the most skinned bones below it. Unlike a rig's top bone, it is never left behind."""
        if rig not in self._hips:
            bones = rig.data.bones
            skinned = skinned_bones(rig)
            below = Counter(parent.name for name in skinned for parent in bones[name].parent_recursive)
            self._hips[rig] = max(skinned, key=lambda name: below[name], default="")
        return self._hips[rig]


def skinned_bones(rig: Object) -> list[str]:
    """In the rig's own order. A rig with no skin counts all its deforming bones."""
    names = set()
    for obj in bpy.data.objects:
        if obj.type == "MESH" and any(each.type == "ARMATURE" and each.object == rig for each in obj.modifiers):
            vertices, groups = obj.data.vertices, obj.vertex_groups.keys()
            asked = range(0, len(vertices), len(vertices) // _VERTICES_ASKED + 1)
            used = {each.group for index in asked for each in vertices[index].groups if each.weight > 0.1}
            names |= {groups[index] for index in used if index < len(groups)}
    deforming = [bone.name for bone in rig.data.bones if bone.use_deform]
    return [name for name in deforming if name in names] or deforming
