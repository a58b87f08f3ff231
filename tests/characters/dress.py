"""The knife-pleated dress of C-IPC on its mannequin: as flat panels, and sewn but tangled."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from meshes import Mesh
from stage import add_mesh

from . import assets
from .outfit import Garment, Outfit, set_up

_STAGE = "dress/stage.obj"


def _add_mannequin() -> Object:
    file = assets.ObjFile("dress/wm2_15k.obj")
    return add_mesh("Mannequin", Mesh(file.numbers("v"), file.faces()))


def _add_dress(points: np.ndarray, stage: assets.ObjFile) -> Garment:
    stitches = stage.numbers("stitch")
    a, b, c, share = stitches.T
    threads = np.unique(np.sort(np.column_stack([a, np.where(share < 0.5, b, c)]).astype(int)), axis=0)
    return Garment(add_mesh("Dress", Mesh(points, stage.faces()), threads.tolist()), stitches=stitches)


def flat(_scale: float) -> Outfit:
    stage = assets.ObjFile(_STAGE)
    return set_up(Outfit(range(1, 73), [_add_dress(stage.numbers("v"), stage)], [_add_mannequin()]))


def tangled(_scale: float) -> Outfit:
    """The dress as another solver left it, through itself. The flat panels are its rest shape."""
    stage = assets.ObjFile(_STAGE)
    panels = stage.numbers("v")
    dress = _add_dress(assets.z_up(assets.ObjFile("dress/drape.obj").numbers("v"))[: len(panels)], stage)
    return set_up(Outfit(range(1, 49), [replace(dress, rest=panels)], [_add_mannequin()]))
