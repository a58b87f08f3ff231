"""Small, rough shots from a seed: a figure of capsules, thrown about in clothes that were put on carelessly."""

import bpy
import numpy as np
from bpy.types import Object
from numpy.random import Generator

import meshes
from meshes import Mesh
from stage import add_armature, add_mesh, ease, key, skin

from .geometry import joined
from .outfit import FPS, Garment, Outfit, empty_file, set_up

_SIDES = {"L": 1, "R": -1}
_ARM_ANGLE = 50  # Degrees from hanging, at rest
_ARM, _LEG = 0.56, 0.8  # Lengths; the figure is modelled 1.5 m tall and then scaled as an object.
_SHOULDER, _HIP = np.array([0.17, 0, 1.36]), np.array([0.08, 0, 0.86])
_TRUNK = (0.15, 0.11)  # Radii in X and Y
# Degrees about each bone's own axes. X swings a limb back; Z, once mirrored, takes it away from the body.
_RANGES = {
    "Hips": ((-10, 10), (-40, 40), (-8, 8)),
    "Chest": ((-15, 25), (-25, 25), (-12, 12)),
    "Arm": ((-50, 40), (-20, 20), (-48, 30)),
    "Forearm": ((-80, 0), (0, 0), (0, 0)),
    "Thigh": ((-70, 25), (-15, 15), (-6, 25)),
    "Shin": ((0, 90), (0, 0), (0, 0)),
}
_SIGNS = {"L": (1, -1, -1), "R": (1, 1, 1)}


def _log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _on_arm(mesh: Mesh, side: int) -> Mesh:
    """Move what hangs from the origin onto an arm."""
    return mesh.turned("y", -side * _ARM_ANGLE).moved(*_SHOULDER * (side, 1, 1))


def _on_leg(mesh: Mesh, side: int) -> Mesh:
    return mesh.turned("y", -side * 6).moved(*_HIP * (side, 1, 1))


def _add_rig() -> Object:
    bones = [("Hips", None, (0, 0, 0.86), (0, 0, 1.1)), ("Chest", "Hips", (0, 0, 1.1), (0, 0, 1.4))]
    for name, side in _SIDES.items():
        for upper, lower, parent, length, place in (
            ("Arm", "Forearm", "Chest", _ARM, _on_arm),
            ("Thigh", "Shin", "Hips", _LEG, _on_leg),
        ):
            top, middle, end = map(tuple, place(Mesh(np.outer((0, 0.5, 1), (0, 0, -length)), None), side).points)
            bones += [(f"{upper}.{name}", parent, top, middle), (f"{lower}.{name}", f"{upper}.{name}", middle, end)]
    rig = add_armature("Rig", bones)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.align_roll((0, 1, 0) if "." in bone.name else (0, -1, 0))  # So that X bends every joint
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _add_part(name: str, mesh: Mesh, rig: Object, weights: dict[str, np.ndarray]) -> Object:
    obj = add_mesh(name, mesh)
    skin(obj, rig, weights)
    obj.parent = rig
    return obj


def _body_pieces(cuts: int) -> list[tuple[Mesh, dict[str, np.ndarray]]]:
    trunk = (
        meshes.capsule(0.42, _TRUNK[1], _TRUNK[1], cuts + 1, 3).scaled(_TRUNK[0] / _TRUNK[1], 1, 1).moved(0, 0, 1.32)
    )
    chest = ease(trunk.points[:, 2], 1.02, 1.2)
    pieces = [(trunk, {"Chest": chest, "Hips": 1 - chest})]
    for name, side in _SIDES.items():
        for upper, lower, length, radii, place in (
            ("Arm", "Forearm", _ARM, (0.045, 0.032), _on_arm),
            ("Thigh", "Shin", _LEG, (0.07, 0.045), _on_leg),
        ):
            limb = meshes.capsule(length, *radii, cuts, 5)
            below = ease(-limb.points[:, 2], 0.4 * length, 0.6 * length)
            pieces.append((place(limb, side), {f"{upper}.{name}": 1 - below, f"{lower}.{name}": below}))
    return pieces


def _add_body(random: Generator, rig: Object) -> Object:
    """Five pieces that overlap, as one mesh with the faults that colliders come with."""
    pieces = _body_pieces(random.integers(2, 6))
    points, quads = joined([mesh for mesh, _ in pieces])
    weights = {
        bone.name: np.concatenate([own.get(bone.name, np.zeros(len(mesh.points))) for mesh, own in pieces])
        for bone in rig.data.bones
    }
    fault = random.choice(["none", "inside out", "some flipped", "soup", "holes"], p=[0.6, 0.1, 0.1, 0.1, 0.1])
    if fault in ("inside out", "some flipped"):
        flipped = random.random((len(quads), 1)) < (1 if fault == "inside out" else 0.3)
        quads = np.where(flipped, quads[:, ::-1], quads)
    elif fault == "holes":
        quads = quads[random.random(len(quads)) > 0.01]
    elif fault == "soup":
        corners = quads.ravel()
        points, weights = points[corners], {bone: values[corners] for bone, values in weights.items()}
        quads = np.arange(len(corners)).reshape(-1, 4)
    return _add_part("Body", Mesh(points, quads), rig, weights)


def _tube(random: Generator, radii: tuple[float, float], length: float, flare: float, arc: float = 2 * np.pi) -> Mesh:
    """Cloth that hangs from a rim at z = 0, dented in and out, and sometimes with a fold pushed through itself."""
    girth, vertices = arc * (np.mean(radii) + flare * length / 2), _log_uniform(random, 100, 600)
    columns = max(8, round((vertices * girth / length) ** 0.5))
    whole = arc == 2 * np.pi
    angles = np.pi / 2 + np.linspace(-arc / 2, arc / 2, columns, endpoint=not whole)
    drop, angle = np.meshgrid(np.linspace(0, 1, max(4, round(vertices / columns))), angles, indexing="ij")
    overlap = random.choice([0, random.uniform(0.1, 0.45)], p=[0.15, 0.85]) * min(radii)
    dents = np.sin(random.integers(1, 4) * angle + random.uniform(0, 7)) * np.cos(random.uniform(2, 7) * drop)
    outward = flare * length * drop + overlap * dents * (0.3 + 0.7 * ease(drop, 0, 0.3))
    if random.random() < 0.15:
        across = (angle - np.pi / 2) / (2.5 * arc / columns)
        fold = ease(drop, 0.4, 1) * np.exp(-(across**2) / 2)
        outward, angle = outward + fold * 3 * girth / columns, angle - 1.6 * fold * (angle - np.pi / 2)
    x, y = (radii[0] + outward) * np.cos(angle), (radii[1] + outward) * np.sin(angle)
    mesh = meshes.patch(np.stack([x, y, -length * drop], axis=-1), wrap_columns=whole)
    return Mesh(mesh.points, mesh.quads[:, ::-1])


def _cut(random: Generator, kind: str, layer: int) -> tuple[Mesh, str]:
    """A garment, and the bone that carries it."""
    room = random.uniform(0.006, 0.014) + 0.008 * layer
    trunk = (_TRUNK[0] + room, _TRUNK[1] + room)
    name, side = list(_SIDES.items())[random.integers(2)]
    if kind == "Skirt":
        mesh = _tube(random, trunk, random.uniform(0.3, 0.6), random.uniform(0.1, 0.5))
        return mesh.moved(0, 0, 0.98 + 0.025 * layer), "Hips"
    if kind == "Top":
        mesh = _tube(random, trunk, random.uniform(0.2, 0.4), random.uniform(0, 0.2))
        return mesh.moved(0, 0, 1.2 + 0.02 * layer), "Chest"
    if kind == "Cape":
        mesh = _tube(random, trunk, random.uniform(0.4, 0.9), random.uniform(0.05, 0.3), arc=random.uniform(1.5, 2.2))
        return mesh.moved(0, 0, 1.33), "Chest"
    if kind == "Sleeve":
        mesh = _tube(random, (0.042 + room,) * 2, random.uniform(0.2, 0.4), random.uniform(0, 0.15))
        return _on_arm(mesh.moved(0, 0, 0.015 * layer - 0.14), side), f"Arm.{name}"
    mesh = _tube(random, (0.063 + room,) * 2, random.uniform(0.25, 0.45), random.uniform(0, 0.06))
    return _on_leg(mesh.moved(0, 0, 0.02 * layer - 0.26), side), f"Thigh.{name}"


def _add_garments(random: Generator, rig: Object) -> list[Garment]:
    order = ["Legging", "Sleeve", "Skirt", "Top", "Cape"]  # From the skin outward
    picks = random.choice(len(order), random.integers(1, 4), p=[0.1, 0.15, 0.4, 0.2, 0.15])
    garments = []
    for layer, pick in enumerate(sorted(picks)):
        mesh, bone = _cut(random, order[pick], layer)
        obj = _add_part(f"{order[pick]}{layer}", mesh, rig, {bone: np.ones(len(mesh.points))})
        rim = np.arange(len(mesh.points)) < mesh.quads[0, 0]  # The first quad starts on the second row.
        garments.append(Garment(obj, pins=rim, layer=layer))
    return garments


def _animate(random: Generator, rig: Object, frames: range, first_pose: float) -> None:
    """Ease from one random pose to the next. `first_pose` is the share of a whole one that the shot starts in."""
    time, beat = np.arange(len(frames)), _log_uniform(random, 3, 16)
    beats = np.floor(time / beat).astype(int)
    blend = ease(time / beat - beats, 0, 1)
    for bone in rig.pose.bones:
        joint, _, side = bone.name.partition(".")
        for axis, limits in enumerate(_RANGES[joint]):
            poses = np.radians(random.uniform(*limits, beats[-1] + 2)) * _SIGNS.get(side, (1, 1, 1))[axis]
            poses[0] *= first_pose
            key(bone, "rotation_euler", axis, (1 - blend) * poses[beats] + blend * poses[beats + 1])
    size, heading = _log_uniform(random, 0.3, 3), random.uniform(0, 2 * np.pi)
    speed = random.choice([0, random.uniform(0, 5) * min(size, 1)])
    rig.scale = (size, size, size)
    key(rig, "rotation_euler", 2, heading + random.uniform(-3, 3) * time / FPS)
    for axis, share in enumerate((np.sin(heading), -np.cos(heading))):
        key(rig, "location", axis, random.uniform(-5, 5) + share * speed * time / FPS)


def build(seed: int) -> Outfit:
    """Replace the open file with the seed's shot, ready to bake."""
    empty_file()
    random, frames = np.random.default_rng(seed), range(1, 19)
    rig = _add_rig()
    body, garments = _add_body(random, rig), _add_garments(random, rig)
    preroll = int(random.choice([0, 6]))
    _animate(random, rig, frames, first_pose=random.uniform(0, 1 if preroll else 0.4))
    return set_up(Outfit(frames, garments, [body], preroll, rig))
