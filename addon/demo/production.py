"""Builds the shot, and renders it once it is baked."""

import tempfile
from pathlib import Path

import bmesh
import bpy
from bpy.types import ID, Mesh, Object, Scene
from mathutils import Vector

from ..errors import BakeFailedError
from ..files import writing_to
from . import creature, looks

FRAMES = 48
BLEND, PICTURE = "demo.blend", "demo.png"


def prepare(folder: Path) -> Scene:
    """Replace the open file with the shot, ready to bake."""
    with writing_to(folder, "Pass --out with a folder that you can write to."):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_end = FRAMES
    _cast()
    _light(scene)
    return scene


def finish(scene: Scene, folder: Path) -> None:
    """Save the file, which takes its bake along, and render the last frame."""
    scene.frame_set(FRAMES)
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / BLEND))
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(folder / PICTURE))
    except RuntimeError as error:
        raise BakeFailedError(f'The demo could not be written to "{folder}": {str(error).strip()}') from error


def _add(name: str, data: ID, location: tuple[float, float, float] = (0, 0, 0)) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.location, data.name = location, name
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _grid(size: float, cells: int) -> Mesh:
    grid, mesh = bmesh.new(), bpy.data.meshes.new("Grid")
    bmesh.ops.create_grid(grid, x_segments=cells, y_segments=cells, size=size / 2)
    grid.to_mesh(mesh)
    grid.free()
    return mesh


def _cast() -> None:
    floor = _add("Floor", _grid(20, 1))
    floor.supple.kind = "COLLIDER"
    looks.backdrop(floor)

    octopus = _add("Octopus", creature.mesh(), (0, 0, 0.12))
    octopus.supple.kind = "FLESH"
    octopus.supple.flesh.youngs_modulus = 4e4
    octopus.supple.flesh.element_size = 0.05
    octopus.supple.contact.friction = 0.9
    looks.octopus(octopus)

    blanket = _add("Blanket", _grid(0.95, 70), (0, 0.275, 0.64))
    blanket.rotation_euler.z = 0.05
    blanket.supple.kind = "CLOTH"
    blanket.supple.cloth.bend = 3e-5
    blanket.supple.contact.friction = 0.9
    blanket.supple.contact.thickness = 0.005
    looks.plaid(blanket)

    for obj in (octopus, blanket):  # Added after the kind was set, so they act on the result.
        obj.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    solidify = blanket.modifiers.new("Solidify", "SOLIDIFY")
    solidify.thickness, solidify.offset = 0.002, 0
    bpy.context.view_layer.objects.active = blanket


def _aimed(obj: Object, target: tuple[float, float, float]) -> Object:
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()
    return obj


def _light(scene: Scene) -> None:
    scene.camera = _aimed(_add("Camera", bpy.data.cameras.new("Camera"), (0.72, -1.7, 0.72)), (0.03, 0.05, 0.16))
    scene.camera.data.lens = 64
    for name, location, watts, size, colour in (
        ("Key", (-1.3, -1.5, 1.6), 52, 1.2, (1, 0.94, 0.86)),
        ("Rim", (1.8, 1.0, 1.4), 28, 1.0, (0.85, 0.92, 1)),
    ):
        lamp = _aimed(_add(name, bpy.data.lights.new(name, "AREA"), location), (0, 0, 0.2)).data
        lamp.energy, lamp.size, lamp.color = watts, size, colour
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0.2, 0.21, 0.24)
    if bpy.app.version >= (5, 0):  # A new world always has nodes, and ignores its plain colour.
        sky = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
        sky.inputs["Color"].default_value = (*scene.world.color, 1)

    render, cycles = scene.render, scene.cycles
    render.engine, cycles.device = "CYCLES", "CPU"
    render.resolution_x, render.resolution_y, render.resolution_percentage = 1024, 576, 100
    scene.view_settings.view_transform = "Standard"
    cycles.max_bounces = 4
    cycles.use_denoising = _has_denoiser()
    cycles.denoising_prefilter = "FAST"
    cycles.samples = 12 if cycles.use_denoising else 32


def _has_denoiser() -> bool:
    """Debian's Blender has none, and refuses to render when asked for it."""
    import _cycles  # type: ignore[import-not-found]

    return bool(_cycles.with_openimagedenoise)
