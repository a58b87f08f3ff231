"""Hands a shot's parts to the compiled solver."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ..errors import SuppleError
from ..shot.description import Part, Shot
from ..shot.layouts import Layout
from ..shot.poses import Pose
from . import native


def add_parts(world: native.World, shot: Shot, layouts: Sequence[Layout], poses: Sequence[Pose]) -> None:
    surfaces = [(index, part) for index, part in enumerate(shot.parts) if part.kind != "FOLLOWER"]
    groups = sorted({str(part.contact["group"]) for _, part in surfaces})
    for index, part in surfaces:
        with _blaming(part):
            # A frozen part keeps its group, though the solver takes it as a collider.
            group = len(groups) if part.kind == "COLLIDER" else groups.index(str(part.contact["group"]))
            contact = {**part.contact, "group": group}
            _add(world, part, layouts[index], poses[index], contact)
    for index, part in surfaces:
        with _blaming(part):
            _shape(world, index, part, layouts[index])
            _tie(world, index, part, layouts[index])


@contextmanager
def _blaming(part: Part) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SuppleError(f'"{part.name}" {error}') from error


def _add(world: native.World, part: Part, layout: Layout, pose: Pose, contact: native.Values) -> None:
    points = pose.world_points if layout.start is None else layout.start
    if part.simulated and part.kind == "CLOTH":
        world.add_cloth(points, layout.triangles, pose.axes(), part.material, contact, part.pin_frequency)
    elif part.simulated:
        rest = [] if layout.rest is None else [layout.rest]
        world.add_flesh(
            *(points, layout.triangles, pose.axes(), part.material, contact, part.pin_frequency),
            shapes=rest if layout.shapes is None else list(layout.shapes),
            region=layout.painted,
            depth=layout.depth,
            firmness=layout.firmness,
        )
    else:
        world.add_collider(points, layout.triangles, contact)


def _shape(world: native.World, index: int, part: Part, layout: Layout) -> None:
    if layout.rest is not None and part.kind == "CLOTH":
        world.set_rest(index, layout.rest, layout.pattern)
    if part.fabrics:
        world.set_fabrics(index, part.fabrics, layout.fabric_of)
    if layout.fold_edges is not None:
        world.set_folds(index, layout.fold_edges, layout.fold_angles)
    if part.layer:
        world.set_layer(index, part.layer)
    if layout.ghosts is not None:
        world.set_ghosts(index, layout.ghosts)
    if part.barrier:
        world.set_barrier(index)


def _tie(world: native.World, index: int, part: Part, layout: Layout) -> None:
    if layout.leash is not None:
        world.set_leash(index, layout.leash)
    if part.attached_to is not None:
        held = np.flatnonzero(layout.attach_strengths).astype(np.int32)
        world.attach(index, held, layout.attach_strengths[held], part.attached_to)
    for other in () if layout.stitch_parts is None else np.unique(layout.stitch_parts):
        sewn = layout.stitch_parts == other
        vertices, edges, shares = layout.stitch_vertices, layout.stitch_edges, layout.stitch_shares
        world.add_stitches(index, vertices[sewn], int(other), edges[sewn], shares[sewn])
