"""Scenes of the glTF sample models: CesiumMan, the Fox and a hand."""

import bmesh
import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from meshes import patch, sheet
from readback import evaluated
from stage import add_group, add_mesh, ease
from tests.characters import assets, gltf
from tests.characters.figure import Figure

from .creature import Creature, rigged

WALK = 48  # Frames, after which CesiumMan holds his pose


def walker() -> Creature:
    body, rig = gltf.import_rigged("CesiumMan")
    gltf.loop(rig, bpy.data.actions[0], 1.0)
    rig.animation_data.nla_tracks[0].strips[0].repeat = 1
    return rigged(Creature(body, range(1, 2 * WALK + 1)))


def walker_in_a_scarf() -> Creature:
    """A light sheet lies on his head."""
    creature = walker()
    points = evaluated(creature.body).points
    x, y, top = points[points[:, 2] > points[:, 2].max() - 0.02].mean(axis=0)
    scarf = add_mesh("Scarf", sheet(0.45, 30).moved(x, y, top + 0.03))
    scarf.supple.kind = "CLOTH"
    scarf.supple.contact.friction = creature.body.supple.contact.friction = 0.8
    return rigged(Creature(creature.body, range(1, 25), [scarf]))


def fox() -> Creature:
    return rigged(Creature(gltf.running_fox()[0], range(1, 57), view=(1, -0.2, 0.2)))


def fox_in_a_blanket() -> Creature:
    """It has no skin weights. A strap across its middle holds on to the flesh."""
    creature = fox()
    body, spacing = creature.body, 0.015
    back, across = np.meshgrid(np.linspace(0, 1, 25), np.linspace(-1, 1, 33), indexing="ij")
    radius, angle = 0.15, 1.5 * across
    arch = np.stack([radius * np.sin(angle), -0.12 + 0.36 * back, 0.67 - radius * (1 - np.cos(angle))], -1)
    mesh = Figure(body).wrapped(patch(arch), np.zeros(back.size, bool), 0.008, spacing)
    blanket = add_mesh("Blanket", mesh)
    settings = blanket.supple
    settings.kind, settings.bind_to, settings.attach_to = "CLOTH", body, body
    settings.attach_group = add_group(blanket, "Strap", (abs(back - 0.5) < 0.05).ravel())
    bpy.context.scene.supple.preroll = 12
    return rigged(Creature(body, creature.frames, [blanket], view=(1, -0.3, 0.5)))


CURLED = ("index", "ring")


def hand() -> Creature:
    """Two fingers curl and open again, between two that stay straight."""
    body, rig = gltf.import_rigged("hand_right")
    bones, frames = rig.pose.bones, range(1, 37)
    for finger in CURLED:
        joints = [
            f"{finger}-finger-{name}" for name in ("phalanx-proximal", "phalanx-intermediate", "phalanx-distal", "tip")
        ]
        rest = [bones[name].bone.matrix_local for name in joints]
        axis = (bones["index-finger-phalanx-proximal"].head - bones["pinky-finger-phalanx-proximal"].head).normalized()
        for frame in frames:
            angle, motion = 0.9 * (ease(frame, 2, 10) - ease(frame, 20, 26)), Matrix()
            for name, matrix in zip(joints, rest, strict=True):  # They have no parents.
                pivot = Matrix.Translation(matrix.translation)
                motion = motion @ pivot @ Matrix.Rotation(angle, 4, Vector(axis)) @ pivot.inverted()
                bones[name].matrix_basis = matrix.inverted() @ motion @ matrix
                for path in ("location", "rotation_quaternion"):
                    bones[name].keyframe_insert(path, frame=frame)
    return rigged(Creature(body, frames, view=(-1, -0.8, 0.1)))


def _torn_spot() -> Object:
    bpy.ops.wm.obj_import(filepath=str(assets.find("solids/spot_low_resolution.obj")), global_scale=0.25)
    (spot,) = bpy.context.scene.objects
    mesh = bmesh.new()
    mesh.from_mesh(spot.data)
    faces = list(mesh.faces)
    bmesh.ops.delete(mesh, geom=faces[:: len(faces) // 10][:10], context="FACES_ONLY")
    mesh.to_mesh(spot.data)
    return spot


def dropped(name: str) -> Creature:
    """An unclean model, with no rig to follow, falls 0.3 m."""
    if name == "spot":
        body = _torn_spot()
    else:
        body, rig = gltf.running_fox() if name == "fox" else gltf.import_rigged("hand_right")
        rig.data.pose_position = "REST"
    floor = add_mesh("Floor", sheet(4, 2).moved(0, 0, evaluated(body).points[:, 2].min() - 0.3))
    floor.supple.kind = "COLLIDER"
    return rigged(Creature(body, range(1, 19), [floor]), follow_rig=False)


def weights_of(obj: Object, word: str) -> np.ndarray:
    """Each vertex's weight in the groups that have a word in their names."""
    groups = {group.index for group in obj.vertex_groups if word in group.name}
    vertices = obj.data.vertices
    return np.array([sum(each.weight for each in vertex.groups if each.group in groups) for vertex in vertices])
