"""The knife-pleated dress of C-IPC on its mannequin: as flat panels, and sewn but tangled."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from meshes import Mesh
from stage import add_group, add_mesh

from . import assets
from .geometry import evenly
from .outfit import Garment, Outfit, set_up

_STAGE = "dress/stage.obj"


def _add_mannequin() -> Object:
    file = assets.ObjFile("dress/wm2_15k.obj")
    return add_mesh("Mannequin", Mesh(file.numbers("v"), file.faces()))


def _is_gathered(seam: np.ndarray) -> bool:
    """Whether it joins two whole rows of vertices that differ in count."""
    share = seam[:, 3]
    return bool(np.isin(share[[0, -1]], (0, 1)).all() and ((share > 0.01) & (share < 0.99)).any())


def _add_dress(points: np.ndarray, stage: assets.ObjFile) -> Garment:
    """Sides that differ in count are seams between vertex groups, and all others are joined by loose edges."""
    stitches, counts = stage.numbers("stitch"), stage.numbers("seam").astype(int).ravel()
    seams = np.split(stitches, np.cumsum(counts)[:-1])
    a, b, c, share = np.concatenate([seam for seam in seams if not _is_gathered(seam)]).T
    threads = np.unique(np.sort(np.column_stack([a, np.where(share < 0.5, b, c)]).astype(int)), axis=0)
    dress = add_mesh("Dress", Mesh(points, stage.faces()), threads.tolist())
    for number, rows in enumerate(filter(_is_gathered, seams)):
        seam, vertices = dress.supple.seams.add(), np.arange(len(points))
        seam.group = add_group(dress, f"Seam {number} A", np.isin(vertices, rows[:, 0]))
        seam.other_group = add_group(dress, f"Seam {number} B", np.isin(vertices, rows[:, 1:3]))
        a, b, c = points[rows[:, :3].astype(int)].transpose(1, 0, 2)
        a, mates = evenly(a, 47), evenly(b + rows[:, 3:] * (c - b), 47)
        # The nearer ends are not always the ones that belong together.
        seam.flip = bool(((a - mates) ** 2).sum() > ((a - mates[::-1]) ** 2).sum())
    return Garment(dress, stitches=stitches)


def flat(_scale: float) -> Outfit:
    stage = assets.ObjFile(_STAGE)
    return set_up(Outfit(range(1, 73), [_add_dress(stage.numbers("v"), stage)], [_add_mannequin()]))


def tangled(_scale: float) -> Outfit:
    """The dress as another solver left it, through itself. The flat panels are its rest shape."""
    stage = assets.ObjFile(_STAGE)
    panels = stage.numbers("v")
    dress = _add_dress(assets.z_up(assets.ObjFile("dress/drape.obj").numbers("v"))[: len(panels)], stage)
    return set_up(Outfit(range(1, 49), [replace(dress, rest=panels)], [_add_mannequin()]))
