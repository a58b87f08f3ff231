"""Render some frames of a baked creature into one picture, under the same frames of its plain animation."""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from tests.characters import contact_sheet

from .creature import Bake, Creature


def render(creature: Creature, bake: Bake, frames: Sequence[int], path: Path) -> None:
    """This changes the open file."""
    objects = [creature.body, *creature.others]
    for obj, colour in zip(objects, (contact_sheet.SKIN, *contact_sheet.FABRICS), strict=False):
        contact_sheet.paint(obj, colour)
        obj.data.shade_smooth()
    camera, rows = contact_sheet.add_camera(), []
    for baked in (True, False):  # A picture's rows run upward.
        for obj in objects:
            if "Supple" in obj.modifiers:
                obj.modifiers["Supple"].show_render = baked
        tiles = []
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            points = bake.body.animated[frame - creature.frames[0]]
            if creature.focus is not None:
                centre = points[creature.focus].mean(axis=0)
                points = centre + 1.3 * (points[creature.focus] - centre)
            tiles.append(contact_sheet.tile(camera, points, Vector(creature.view), path.resolve()))
        rows.append(np.concatenate(tiles, axis=1))
    contact_sheet.save(np.concatenate(rows), path.resolve())
