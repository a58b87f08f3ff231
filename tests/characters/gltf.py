"""The two glTF sample characters: CesiumMan in a skirt and a shirt, and the Fox in a cape."""

import bpy
import numpy as np
from bpy.types import Action, Object

from meshes import patch

from . import assets
from .figure import Figure
from .outfit import Garment, Outfit, add_skinned, set_up
from .tailor import ShirtCut, SkirtCut
from .wardrobe import add_shirt, add_skirt

FRAMES = range(1, 49)
PREROLL = 12
HIPS = "Node_2"
SKIRT = SkirtCut(waist=0.8, length=0.4, flare=0.3, centre_y=-0.005, reach=0.2)
SHIRT = ShirtCut(
    hem=0.73,
    chest=0.965,
    centre_y=0.0,
    reach=0.2,
    neck=(0.068, 0.002, 1.138),
    shoulder=(0.135, 0.006, 1.112),
    cuff=(0.25, 0.012, 0.994),
    arm=(0.89, 0.04, -0.45),
    sleeve_radius=0.057,
    ease=0.012,
)


def import_rigged(name: str) -> tuple[Object, Object]:
    """The body and its rig, found by type, because their names differ between versions of Blender."""
    bpy.ops.import_scene.gltf(filepath=str(assets.find(f"rigged/{name}.glb")), disable_bone_shape=True)
    (rig,) = (obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    (body,) = (obj for obj in rig.children if obj.type == "MESH")
    body.name = name
    body.data.materials.clear()  # CesiumMan's texture is a trademark.
    return body, rig


def loop(rig: Object, action: Action, speed: float) -> None:
    animation = rig.animation_data
    animation.action = None
    for track in list(animation.nla_tracks):
        animation.nla_tracks.remove(track)
    strip = animation.nla_tracks.new().strips.new(action.name, 0, action)
    strip.repeat, strip.scale = 8, 1 / speed


def cesium_man(scale: float, *, skirt: bool, shirt: bool, speed: float = 1.0) -> Outfit:
    """CesiumMan walking on the spot."""
    body, rig = import_rigged("CesiumMan")
    loop(rig, bpy.data.actions[0], speed)
    rig.parent.rotation_mode = "XYZ"
    rig.parent.rotation_euler.z -= np.pi / 2  # To face -Y, as the tailor expects
    bpy.context.view_layer.update()
    spacing = 0.012 / scale**0.5
    garments = [add_skirt(body, rig, SKIRT, spacing, HIPS)] if skirt else []
    if shirt:
        garments.append(add_shirt(body, rig, SHIRT, spacing, *garments))
    return set_up(Outfit(FRAMES, garments, [body], PREROLL if shirt else 0, rig))


def running_fox() -> tuple[Object, Object]:
    body, rig = import_rigged("Fox")
    loop(rig, next(action for action in bpy.data.actions if action.name.startswith("Run")), 1.0)
    rig.scale = (0.01, 0.01, 0.01)  # It is modelled in centimetres.
    bpy.context.view_layer.update()
    return body, rig


def fox(scale: float) -> Outfit:
    """The Fox running on the spot, with a cape that is pinned across its shoulders."""
    body, rig = running_fox()
    figure, spacing = Figure(body), 0.012 / scale**0.5
    rows, columns = round(0.55 / spacing) + 1, round(0.45 / spacing) + 1
    back, across = np.meshgrid(np.linspace(0, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
    radius, angle = 0.115 + 0.09 * back**0.7, across * (1.2 + 0.2 * back)
    arch = np.stack([radius * np.sin(angle), -0.2 + 0.55 * back, 0.66 + 0.02 * back - radius * (1 - np.cos(angle))], -1)
    mesh, collar = patch(arch), (back == 0).ravel()
    mesh = figure.wrapped(mesh, (abs(across) == 1).ravel() | (back == 1).ravel() | collar, 0.008, spacing)
    cape = add_skinned("Cape", mesh, rig, figure.weights_at(mesh.points[np.arange(rows * columns) % columns]))
    return set_up(Outfit(range(1, 57), [Garment(cape, pins=collar)], [body], PREROLL, rig))
