"""Render some frames of the open shot into one picture, with Subdivision and Solidify on the garments."""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from readback import evaluated
from stage import add_object

from .outfit import Outfit

SOLIDIFY = 0.001  # m, half of the default contact thickness
_TILE = 400  # Pixels
_VIEWS = ((0.5, -1, 0.25), (-0.8, 0.8, 0.35))  # Towards the camera; a row of the sheet for each
FABRICS = ((0.05, 0.2, 0.6, 1), (0.1, 0.5, 0.2, 1), (0.5, 0.1, 0.5, 1))
SKIN = (0.9, 0.55, 0.3, 1)  # Loud against every fabric, so that a poke shows


def paint(obj: Object, colour: tuple[float, ...]) -> None:
    material = bpy.data.materials.new(obj.name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    surface = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Base Color"].default_value = colour
    obj.data = obj.data.copy()  # A linked mesh takes no material.
    obj.data.materials.clear()
    obj.data.materials.append(material)


def _dress_up(outfit: Outfit) -> None:
    for garment, colour in zip(outfit.garments, FABRICS, strict=False):
        obj = garment.object
        paint(obj, colour)
        obj.data.shade_smooth()
        subdivision = obj.modifiers.new("Subdivision", "SUBSURF")
        subdivision.render_levels, subdivision.boundary_smooth = 1, "PRESERVE_CORNERS"
        solidify = obj.modifiers.new("Solidify", "SOLIDIFY")
        solidify.thickness, solidify.offset = SOLIDIFY, 0
    for collider in outfit.colliders:
        paint(collider, SKIN)


def add_camera() -> Object:
    """It carries its own sun."""
    scene = bpy.context.scene
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.render.resolution_x = scene.render.resolution_y = _TILE
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 4, 1, False
    scene.render.use_persistent_data = True
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.25, 0.25, 0.25)
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.type = "ORTHO"
    sun = add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.parent, sun.rotation_euler = 3, scene.camera, (-0.4, -0.4, 0)
    return scene.camera


def tile(camera: Object, points: np.ndarray, view: Vector, path: Path) -> np.ndarray:
    low, high = points.min(axis=0), points.max(axis=0)
    size = float((high - low).max())
    camera.location = Vector((low + high) / 2) + 5 * size * view.normalized()
    camera.rotation_euler = view.to_track_quat("Z", "Y").to_euler()
    camera.data.ortho_scale = 1.3 * size
    bpy.context.scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels, dtype=np.float32).reshape(_TILE, _TILE, 4)
    bpy.data.images.remove(image)
    return pixels


def render(outfit: Outfit, frames: Sequence[int], path: Path) -> None:
    """This changes the open file, so audit first."""
    path = path.resolve()
    _dress_up(outfit)
    camera, columns = add_camera(), []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        points = np.concatenate([evaluated(garment.object).points for garment in outfit.garments])
        columns.append(np.concatenate([tile(camera, points, Vector(view), path) for view in reversed(_VIEWS)]))
    save(np.concatenate(columns, axis=1), path)


def save(pixels: np.ndarray, path: Path) -> None:
    sheet = bpy.data.images.new("Contact sheet", pixels.shape[1], pixels.shape[0])
    sheet.pixels.foreach_set(pixels.ravel())
    sheet.save(filepath=str(path))
