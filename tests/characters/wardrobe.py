"""Put the tailor's garments on a rigged body, skinned and pinned as an artist would."""

import numpy as np
from bpy.types import Object

from . import tailor
from .figure import Figure
from .outfit import Garment, add_skinned


def add_skirt(body: Object, rig: Object, cut: tailor.SkirtCut, spacing: float, bone: str | None = None) -> Garment:
    """A skirt whose top row is pinned. It is skinned to one `bone`, or else like the skin under its waistband."""
    figure = Figure(body)
    mesh, waistband = tailor.skirt(figure, cut, spacing)
    weights = {bone: np.ones(len(waistband))} if bone else figure.weights_at(mesh.points[waistband])
    return Garment(add_skinned("Skirt", mesh, rig, weights), pins=waistband == np.arange(len(waistband)))


def add_shirt(body: Object, rig: Object, cut: tailor.ShirtCut, spacing: float, *under: Garment) -> Garment:
    """A shirt that hangs from the shoulders with no pins, over any garments `under` it."""
    figure = Figure(body, *(garment.object for garment in under))
    mesh = tailor.shirt(figure, cut, spacing)
    return Garment(add_skinned("Shirt", mesh, rig, figure.weights_at(mesh.points)), layer=len(under))
