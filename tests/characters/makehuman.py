"""MakeHuman's base body on its rig, in metres with its feet on z = 0, and the clothes that come with it."""

import json

import numpy as np
from bpy.types import Object

from meshes import Mesh
from stage import add_armature, add_mesh

from . import assets
from .figure import Figure
from .geometry import border, only_used
from .outfit import Garment, Outfit, add_skinned, set_up

PREROLL = 24
_BODY, _TIGHTS, _SKIRT = range(13_380), range(15_328, 18_002), range(18_002, 18_722)  # Vertices of base.obj
_SHIRT, _TROUSERS = range(810), range(810, 1_696)  # Vertices of the suit
_SOLES = -0.81676


def _read(name: str) -> Mesh:
    file = assets.ObjFile(f"makehuman/{name}.obj")
    return Mesh(0.1 * assets.z_up(file.numbers("v")) - (0, 0, _SOLES), file.faces())


def _piece(mesh: Mesh, vertices: range) -> Mesh:
    return only_used(mesh.points, mesh.quads[np.isin(mesh.quads, vertices).all(axis=1)])


def _add_rig(points: np.ndarray) -> Object:
    skeleton = json.loads(assets.find("makehuman/default.mhskel").read_text())

    def joint(name: str) -> tuple[float, float, float]:
        return tuple(points[skeleton["joints"][name]].mean(axis=0))

    def children(parent: str | None) -> list:
        rows = []
        for name, bone in skeleton["bones"].items():
            if bone["parent"] == parent:
                rows += [(name, parent, joint(bone["head"]), joint(bone["tail"])), *children(name)]
        return rows

    return add_armature("Rig", children(None))


def add_rigged_body() -> tuple[Object, Object]:
    base = _read("base")
    rig, weights = _add_rig(base.points), {}
    for bone, pairs in json.loads(assets.find("makehuman/default_weights.mhw").read_text())["weights"].items():
        vertices, values = np.reshape(pairs, (-1, 2)).T
        weights[bone] = np.bincount(vertices.astype(int), values, len(base.points))[_BODY]
    return add_skinned("Body", _piece(base, _BODY), rig, weights), rig


def _add_clothes(name: str, mesh: Mesh, body: Object, rig: Object) -> Object:
    return add_skinned(name, mesh, rig, Figure(body).weights_at(mesh.points))


def _top_border(mesh: Mesh) -> np.ndarray:
    rim = border(mesh.quads)
    return rim & (mesh.points[:, 2] > mesh.points[rim, 2].max() - 0.1)


def suit(_scale: float) -> Outfit:
    """The T-shirt and the trousers, which do not fit this body and start deep inside it."""
    (body, rig), clothes = add_rigged_body(), _read("male_casualsuit04")
    trousers = Garment(_add_clothes("Trousers", _piece(clothes, _TROUSERS), body, rig))
    shirt = Garment(_add_clothes("Shirt", _piece(clothes, _SHIRT), body, rig), layer=1)
    return set_up(Outfit(range(1, 25), [trousers, shirt], [body], PREROLL, rig))


def t_shirt(_scale: float) -> Outfit:
    """The T-shirt alone, with no rig and no pre-roll."""
    shirt = Garment(add_mesh("Shirt", _piece(_read("male_casualsuit04"), _SHIRT)))
    return set_up(Outfit(range(1, 49), [shirt], [add_mesh("Body", _piece(_read("base"), _BODY))]))


def layers(_scale: float) -> Outfit:
    """The tights, which cross the body, under the skirt, which crosses the tights."""
    (body, rig), base = add_rigged_body(), _read("base")
    tights = Garment(_add_clothes("Tights", _piece(base, _TIGHTS), body, rig))
    mesh = _piece(base, _SKIRT)
    skirt = Garment(_add_clothes("Skirt", mesh, body, rig), pins=_top_border(mesh), layer=1)
    return set_up(Outfit(range(1, 25), [tights, skirt], [body], PREROLL, rig))
