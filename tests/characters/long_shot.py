"""A dressed character in a library file, linked with an override into a 300-frame shot that is saved and reopened."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

import meshes
from readback import evaluated
from stage import add_mesh

from . import choreography, makehuman
from .outfit import Outfit, empty_file, reopened, save, set_timing, set_up
from .tailor import ShirtCut, SkirtCut
from .wardrobe import add_shirt, add_skirt

SINKING = 0.02  # m, of the hips into the seat
SKIRT = SkirtCut(waist=1.03, length=0.52, flare=0.36, centre_y=-0.05, reach=0.3)
SHIRT = ShirtCut(
    hem=0.95,
    chest=1.205,
    centre_y=-0.05,
    reach=0.19,
    neck=(0.078, -0.018, 1.41),
    shoulder=(0.19, -0.018, 1.39),
    cuff=(0.272, -0.014, 1.214),
    arm=(0.645, 0.0, -0.765),
    sleeve_radius=0.06,
    ease=0.012,
)
_SPACING = 0.00795  # m, which gives 20,000 vertices
_COLLECTION = "Character"


def _write_library(path: Path, scale: float) -> Outfit:
    body, rig = makehuman.add_rigged_body()
    spacing = _SPACING / scale**0.5
    skirt = add_skirt(body, rig, SKIRT, spacing)
    outfit = set_up(Outfit(range(1, 2), [skirt, add_shirt(body, rig, SHIRT, spacing, skirt)], [body], rig=rig))
    scene, character = bpy.context.scene, bpy.data.collections.new(_COLLECTION)
    for obj in list(scene.objects):
        scene.collection.objects.unlink(obj)
        character.objects.link(obj)
    scene.collection.children.link(character)
    save(path)
    return outfit


def _link(library: Path) -> None:
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = [_COLLECTION]
    wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)


def _local(name: str) -> Object:
    return bpy.data.objects[name, None]


def _add_chair(body: Object) -> Object:
    """One closed mesh, placed under the seated body."""
    bpy.context.scene.frame_set(choreography.SEATED.start)
    skin = evaluated(body).points
    rear = skin[skin[:, 2] < 0.8, 1].max()
    seat = skin[skin[:, 1] > rear - 0.25, 2].min() + SINKING
    x = (-0.24, -0.2, -0.1, 0, 0.1, 0.2, 0.24)
    y = rear + np.array([-0.33, -0.29, -0.2, -0.1, 0, 0.1, 0.14])
    z = (0, seat - 0.05, seat, seat + 0.2, seat + 0.4)
    cells = [*product(range(6), range(6), [1]), *product((0, 5), (0, 5), [0]), *product(range(6), [5], (2, 3))]
    blocks = meshes.blocks(cells, 2)
    points = [np.interp(cell, range(len(lines)), lines) for cell, lines in zip(blocks.points.T, (x, y, z), strict=True)]
    chair = add_mesh("Chair", meshes.Mesh(np.stack(points, axis=1), blocks.quads))
    chair.supple.kind = "COLLIDER"
    return chair


def build(scale: float) -> Outfit:
    """The open file must have been saved. The library is written beside it."""
    shot = Path(bpy.data.filepath)
    library = shot.with_name("character.blend")
    skirt, shirt = _write_library(library, scale).garments
    empty_file()
    _link(library)
    choreography.animate(_local("Rig"))
    garments = [replace(skirt, object=_local("Skirt")), replace(shirt, object=_local("Shirt"))]
    colliders = [_local("Body"), _add_chair(_local("Body"))]
    outfit = Outfit(choreography.FRAMES, garments, colliders, makehuman.PREROLL, _local("Rig"))
    set_timing(outfit)
    return reopened(outfit, shot)
