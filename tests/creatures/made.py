"""Scenes that need no third-party model."""

import bpy
import numpy as np

import meshes
from meshes import Mesh
from stage import add_armature, add_group, add_mesh, ease, key, skin
from tests.characters.geometry import joined

from .creature import Creature, rigged

HEAD, HEAD_RADIUS, EAR_THICKNESS = np.array([0, -0.8, 1.0]), 0.2, 0.005
LIMB_RADIUS, BALL_RADIUS, BALL_SPEED = 0.08, 0.05, 2.0


def _ear() -> Mesh:
    """A leaf 25 cm long. It leaves the head level, and turns down to hang 3 cm from it."""
    slab = meshes.blocks([(i, j, 0) for i in range(24) for j in range(10)], 1)
    along, across, side = ((slab.points - (0, 5, 0.5)) / (24, 10, 1)).T
    steps = np.linspace(0, 1, 25)
    heading = 0.3 - 1.87 * ease(steps, 0.1, 0.65)
    directions = np.column_stack([np.cos(heading), np.sin(heading)])
    spine = np.array([0.12, 0.13]) + np.cumsum(directions, axis=0) * 0.25 / 24
    row = np.round(24 * along).astype(int)
    x, z = (spine[row] + side[:, None] * EAR_THICKNESS * directions[row][:, ::-1] * (-1, 1)).T
    width = 0.06 + 0.05 * np.sin(np.pi * along**1.5)
    return Mesh(HEAD + np.column_stack([x, width * across, z]), slab.quads)


def ear() -> Creature:
    """An animal 2 m long, of three parts that overlap, shakes its head."""
    trunk = meshes.capsule(1.2, 0.28, 0.26, 10, 4)
    trunk = Mesh(trunk.points[:, [0, 2, 1]] * (1, -1, 1) + (0, -0.45, 0.85), trunk.quads)
    head, leaf = meshes.ball(HEAD_RADIUS, 14).moved(*HEAD), _ear()
    body = add_mesh("Animal", joined([trunk, head, leaf]))
    rig = add_armature(
        "Rig", [("Spine", None, (0, 0.7, 0.85), (0, -0.6, 0.9)), ("Head", "Spine", (0, -0.6, 0.9), (0, -1, 1))]
    )
    index = np.arange(len(body.data.vertices))
    skin(body, rig, {"Spine": index < len(trunk.points), "Head": index >= len(trunk.points)})
    frames = np.arange(1, 73)
    shake = 0.6 * np.sin(2 * np.pi * frames / 12) * (ease(frames, 2, 6) - ease(frames, 22, 26))
    key(rig.pose.bones["Head"], "rotation_euler", 1, shake)
    focus = index >= len(trunk.points) + len(head.points)
    return rigged(Creature(body, range(1, 73), focus=focus, view=(0.25, -1, 0.1)))


def limb(side: int = 1, paint: str = "depth_group", speed: float = 0.0) -> Creature:
    """It is firm in front, at -Y. A ball of 0.5 kg meets its `side` along Y at 2 m/s, while it travels at `speed`.

    There is no gravity. Pins throw the ball, and let go.
    """
    scene = bpy.context.scene
    scene.use_gravity, scene.render.fps = False, 120
    mesh = meshes.capsule(0.3, LIMB_RADIUS, LIMB_RADIUS, 10, 2).moved(0, 0, 0.15)
    body = add_mesh("Limb", mesh)
    rig = add_armature("Rig", [("Bone", None, (0, 0, -0.2), (0, 0, 0.2))])
    skin(body, rig, {"Bone": np.ones(len(mesh.points))})
    body.parent = rig
    back = ease(mesh.points[:, 1], -0.03, 0.03)
    group = add_group(body, "Paint", back if paint == "depth_group" else 1 - back)
    ball = add_mesh("Ball", meshes.ball(BALL_RADIUS, 8).moved(0, side * 0.22, 0))
    ball.supple.kind, ball.supple.flesh.density = "FLESH", 0.5 / (4 / 3 * np.pi * BALL_RADIUS**3)
    ball.supple.pin_group = add_group(ball, "All", np.ones(len(ball.data.vertices)))
    time = np.arange(96) / 120
    key(rig, "location", 0, speed * time)
    key(ball, "location", 0, speed * time)
    key(ball, "location", 1, -side * BALL_SPEED * time)
    for frame, strength in ((3, 1), (4, 0)):
        ball.supple.pin_strength = strength
        ball.keyframe_insert("supple.pin_strength", frame=frame)
    return rigged(Creature(body, range(1, len(time) + 1), [ball], view=(1, 0.2, 0.1)), **{paint: group})


def jointed() -> Creature:
    """Two capsules that overlap at their joint, which bends by 110° and opens again."""
    upper = meshes.capsule(0.3, 0.06, 0.06, 8, 3).moved(0, 0, 0.32)
    lower = meshes.capsule(0.3, 0.05, 0.05, 8, 3).moved(0, 0, -0.02)
    body = add_mesh("Arm", joined([upper, lower]))
    rig = add_armature("Rig", [("Upper", None, (0, 0, 0.3), (0, 0, 0)), ("Lower", "Upper", (0, 0, 0), (0, 0, -0.3))])
    is_upper = np.arange(len(body.data.vertices)) < len(upper.points)
    skin(body, rig, {"Upper": is_upper, "Lower": ~is_upper})
    frames = np.arange(1, 41)
    key(rig.pose.bones["Lower"], "rotation_euler", 0, np.radians(110) * (ease(frames, 2, 10) - ease(frames, 18, 26)))
    return rigged(Creature(body, range(1, 41), view=(1, 0, 0)))


def rammed(travel: float = 0.6) -> Creature:
    """A limb is moved into a post, and by default right through it."""
    mesh = meshes.capsule(0.3, LIMB_RADIUS, LIMB_RADIUS, 10, 2).moved(0, 0, 0.15)
    body, post = add_mesh("Limb", mesh), add_mesh("Post", meshes.capsule(0.6, 0.04, 0.04, 4, 6).turned("x", 90))
    post.location = (0.15, -0.3, 0)
    post.supple.kind = "COLLIDER"
    key(body, "location", 0, travel * ease(np.arange(1, 41), 2, 26))
    return rigged(Creature(body, range(1, 41), [post], view=(0, -1, 0.1)))
