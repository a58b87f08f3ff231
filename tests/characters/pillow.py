"""The benchmark's pillow, for the audit that knows about seams and reported events."""

import numpy as np

import with_supple
from readback import loose_edges

from .outfit import Garment, Outfit


def build(scale: float) -> Outfit:
    shot = with_supple.build("pillow", scale)
    (pillow,), (floor,) = shot.cloth, shot.colliders
    a, b = loose_edges(pillow.object.data).T
    stitches = np.column_stack([a, b, b, np.zeros(len(a))])
    return Outfit(shot.frames, [Garment(pillow.object, stitches=stitches)], [floor.object])
