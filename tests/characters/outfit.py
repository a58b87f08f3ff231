"""What a builder returns, and the steps that all builders share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from meshes import Mesh
from stage import add_group, add_mesh, skin

FPS = 24
PIN_GROUP = "Pin"


@dataclass(frozen=True)
class Garment:
    object: Object
    pins: np.ndarray | None = None  # A mask of the vertices that follow the animation
    layer: int = 0
    rest: np.ndarray | None = None  # (n, 3), where the rest shape is not the mesh
    stitches: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))  # a is sewn to (1 - t) b + t c


@dataclass(frozen=True)
class Outfit:
    """A shot in the open file."""

    frames: range
    garments: Sequence[Garment]
    colliders: Sequence[Object]
    preroll: int = 0
    rig: Object | None = None


def empty_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = FPS


def save(path: Path) -> None:
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()))


def reopened(outfit: Outfit, path: Path) -> Outfit:
    """Save the file and open it again, which makes every object a new one."""
    garments, colliders = [each.object.name for each in outfit.garments], [each.name for each in outfit.colliders]
    rig = outfit.rig.name if outfit.rig else None
    save(path)
    bpy.ops.wm.open_mainfile(filepath=str(path.resolve()))
    objects = bpy.context.scene.objects
    return replace(
        outfit,
        garments=[replace(each, object=objects[name]) for each, name in zip(outfit.garments, garments, strict=True)],
        colliders=[objects[name] for name in colliders],
        rig=objects[rig] if rig else None,
    )


def add_skinned(name: str, mesh: Mesh, rig: Object, weights: dict[str, np.ndarray]) -> Object:
    """Add a mesh that was modelled in world space round the rig's rest pose."""
    obj = add_mesh(name, mesh)
    skin(obj, rig, {bone: values for bone, values in weights.items() if values.any()})
    obj.parent, obj.matrix_parent_inverse = rig, rig.matrix_world.inverted()
    return obj


def set_up(outfit: Outfit) -> Outfit:
    """Say what each object is, and leave every material and solver setting at its default."""
    for garment in outfit.garments:
        settings = garment.object.supple
        settings.kind = "CLOTH"
        if garment.pins is not None:
            settings.pin_group = add_group(garment.object, PIN_GROUP, garment.pins)
        if garment.layer:
            settings.layer = garment.layer
        if len(garment.stitches):
            settings.cloth.sew = True
        if garment.rest is not None:
            garment.object.shape_key_add(name="Basis")
            pattern = garment.object.shape_key_add(name="Pattern")
            pattern.data.foreach_set("co", garment.rest.ravel())
            pattern.value = 0
            settings.cloth.rest_shape, settings.cloth.rest_key = "SHAPE_KEY", pattern.name
    for collider in outfit.colliders:
        collider.supple.kind = "COLLIDER"
    set_timing(outfit)
    return outfit


def set_timing(outfit: Outfit) -> None:
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = outfit.frames[0], outfit.frames[-1]
    if outfit.preroll:
        scene.supple.preroll = outfit.preroll
    scene.frame_set(outfit.frames[0])
