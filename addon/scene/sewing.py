"""Seams between vertex groups, on one object or two."""

from collections.abc import Sequence

import numpy as np

from ..errors import SuppleError
from ..geometry import seams
from ..geometry.seams import Row, Stitch
from ..shot.layouts import Layout
from . import cast
from .draft import Draft


def add(layout: Layout, stitches: Sequence[Stitch], other: int) -> None:
    if not stitches:
        return
    table = np.array(stitches)
    columns = {
        "vertices": table[:, 0],
        "parts": np.full(len(table), other),
        "edges": table[:, 1:3],
        "shares": table[:, 3],
    }
    for name, column in columns.items():
        earlier = getattr(layout, f"stitch_{name}")
        setattr(layout, f"stitch_{name}", column if earlier is None else np.concatenate([earlier, column]))


def read_seams(draft: Draft, drafts: Sequence[Draft]) -> None:
    for seam in draft.obj.supple.seams:
        if seam.other and seam.other.supple.state == "OFF":
            continue
        members = [each.member for each in drafts]
        other = drafts[cast.linked(members, draft.member, seam.other, "Sew To").index] if seam.other else draft
        if not (draft.member.simulated or other.member.simulated):
            continue
        if other is draft and seam.group == seam.other_group != "":
            raise SuppleError(f'"{draft.name}" has a seam from "{seam.group}" to itself. Give each side its own group.')
        row, other_row = _row(draft, seam.group, draft), _row(other, seam.other_group, draft)
        rows = seams.aligned(row, draft.opening.world_points, other_row, other.opening.world_points, flip=seam.flip)
        # The stitches belong to the denser side, unless that one cannot move.
        sides = sorted(
            zip((draft, other), rows, strict=True), key=lambda side: (side[0].member.simulated, len(side[1]))
        )
        (onto, onto_row), (sewn, row) = sides
        stitches = seams.sew(row, sewn.opening.world_points, onto_row, onto.opening.world_points)
        if sewn is onto:  # The two sides of a dart share its tip.
            stitches = [each for each in stitches if each.vertex not in (each.start, each.end)]
        add(sewn.layout, stitches, onto.member.index)


def _row(draft: Draft, group: str, owner: Draft) -> Row:
    if not group or draft.weights is None or draft.edges is None:
        raise SuppleError(
            f'"{owner.name}" has a seam with no vertex group on "{draft.name}". Choose one, or remove that seam.'
        )
    vertices, (edges, faces) = np.flatnonzero(draft.weights.of(group, "seam", "Group") > 0.99), draft.edges
    # A border comes first, since an inner edge may cut across its corner.
    rows = (seams.row_through(vertices, each) for each in (edges[faces == 1], edges) if len(vertices))
    if row := next(filter(None, rows), None):
        return row
    raise SuppleError(
        f'"{draft.name}" cannot be sewn along "{group}": its {len(vertices)} vertices of weight 1 are not one row or '
        "ring. Keep a single line of vertices, joined by edges, in that group."
    )
