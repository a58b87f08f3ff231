"""Which objects take part in a bake."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..errors import SuppleError
from ..parameters.groups import MATERIALS
from . import stack

SURFACE_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


@dataclass(frozen=True)
class Member:
    """Holds ids, not objects: an undo between two timer ticks would kill a reference."""

    name: str
    uid: int
    simulated: bool
    pin_group: str
    instancers: tuple[int, ...]  # The collection instances that place it, outermost first


def by_uid(blocks: Iterable[Any]) -> dict[int, Any]:
    return {block.session_uid: block for block in blocks}


def find_scene(uid: int) -> Scene:
    if scene := by_uid(bpy.data.scenes).get(uid):
        return scene
    raise SuppleError("The scene was deleted while it was baking. Undo that, and bake again.")


def gather(scene: Scene) -> tuple[list[Member], list[str]]:
    """The members, in an order that does not depend on the outliner, and warnings about those left out."""
    members, warnings = [], []
    for obj, instancers in _walk(_objects(scene), ()):
        settings = obj.supple
        if settings.kind == "NONE" or settings.state == "OFF":
            continue
        name = " > ".join(each.name_full for each in (*instancers, obj))
        simulated = settings.kind in MATERIALS
        if simulated and instancers:
            if scene.objects.get(obj.name) != obj:
                warnings.append(
                    f'"{name}" is inside a collection instance, so it was not simulated. Make a library override of '
                    "it, or make the instance real."
                )
            continue
        _check(obj, name)
        pin_group = settings.pin_group if simulated else ""
        members.append(Member(name, obj.session_uid, simulated, pin_group, tuple(by_uid(instancers))))
    if not any(member.simulated for member in members):
        cause = f'"{scene.name}" has nothing to simulate. Set an object\'s Kind to Cloth or Flesh, and its State to On.'
        raise SuppleError(" ".join([cause, *warnings]))
    return sorted(members, key=lambda member: member.name), warnings


def _objects(scene: Scene) -> list[Object]:
    """The scene's own, and the colliders of its Background Scene."""
    behind = _objects(scene.background_set) if scene.background_set else []
    return list(dict.fromkeys([*scene.objects, *(obj for obj in behind if obj.supple.kind not in MATERIALS)]))


def _walk(objects: Iterable[Object], instancers: tuple[Object, ...]) -> Iterator[tuple[Object, tuple[Object, ...]]]:
    for obj in objects:
        yield obj, instancers
        if obj.instance_type == "COLLECTION" and obj.instance_collection and obj not in instancers:
            yield from _walk(obj.instance_collection.all_objects, (*instancers, obj))


def _check(obj: Object, name: str) -> None:
    if obj.type not in SURFACE_TYPES:
        raise SuppleError(f'"{name}" is not a mesh and has no surface. Set its Kind to None, and mark a mesh instead.')
    if obj.supple.kind not in MATERIALS:
        return
    if obj.type != "MESH":
        raise SuppleError(f'"{name}" is not a mesh, so it cannot play a bake. Use Object > Convert > Mesh.')
    if not obj.is_editable:
        raise SuppleError(f'"{name}" is linked, so it cannot keep a bake. Use Object > Library Override > Make.')
    for modifier in stack.stray_rig(obj):
        if stack.from_library(obj, modifier):
            raise SuppleError(
                f'"{name}" has "{modifier.name}" below the simulation, where it would deform the result, and an '
                "override cannot move it. Move it above the simulation in the library."
            )
    if carrier := _simulated_vertex_parent(obj):
        raise SuppleError(
            f'"{name}" is parented to vertices of "{carrier.name_full}", whose bake would move it a second time. '
            "Parent it to the object instead, or join the two."
        )


def _simulated_vertex_parent(obj: Object) -> Object | None:
    if not (parent := obj.parent):
        return None
    if obj.parent_type.startswith("VERTEX") and parent.supple.kind in MATERIALS and parent.supple.state != "OFF":
        return parent
    return _simulated_vertex_parent(parent)
