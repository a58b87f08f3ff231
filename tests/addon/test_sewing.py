"""Loose edges, seams between vertex groups, and folds."""

import bmesh
import bpy
import numpy as np
import pytest

import meshes
import supple
from stage import add_group, add_mesh

from . import scenes


def panel(columns, rows, x):
    """0.2 m square and upright, from `x` on. Returns it with the vertices of its left and right borders."""
    across, up = np.meshgrid(np.linspace(x, x + 0.2, columns), np.linspace(0, 0.2, rows))
    index = np.arange(columns * rows).reshape(rows, columns)
    return meshes.patch(np.stack([across, 0 * up, up], axis=-1)), index[:, 0], index[:, -1]


def two_panels(rows, threads):
    """One object. `threads` pairs a row of the first panel with one of the second, which lies 0.1 m away."""
    (first, _, right), (second, left, _) = panel(4, rows[0], 0), panel(4, rows[1], 0.3)
    left = left + len(first.points)
    obj = add_mesh("Panels", scenes.joined(first, second), [(int(right[a]), int(left[b])) for a, b in threads])
    obj.supple.kind, obj.supple.cloth.sew = "CLOTH", True
    return obj, right, left


def stitch_heights(name="Panels"):
    """Of each stitch's two ends."""
    shot = scenes.sample()
    layout, heights = shot.layouts[name], shot.points[name][0, :, 2]
    ends = heights[layout.stitch_edges]
    return heights[layout.stitch_vertices], ends[:, 0] + layout.stitch_shares * (ends[:, 1] - ends[:, 0])


def gap(points, row):
    """The farthest that any of the points is from a row of points."""
    start, edge = row[:-1], np.diff(row, axis=0)
    spokes = points[:, None] - start
    along = ((spokes * edge).sum(axis=2) / (edge * edge).sum(axis=1)).clip(0, 1)
    return np.linalg.norm(spokes - along[..., None] * edge, axis=2).min(axis=1).max()


LADDERS = {
    "even": ((5, 5), [(k, k) for k in range(5)]),
    "skipping": ((9, 5), [(2 * k, k) for k in range(5)]),
    "fans": ((9, 5), [(k, (k + 1) // 2) for k in range(9)]),
    "zigzag": ((5, 5), [*((k, k) for k in range(5)), *((k + 1, k) for k in range(4))]),
}


@pytest.mark.parametrize("ladder", LADDERS)
def test_every_vertex_of_a_seam_is_sewn_once_to_the_place_opposite(ladder):
    rows, threads = LADDERS[ladder]
    two_panels(rows, threads)
    sewn, mates = stitch_heights()
    np.testing.assert_allclose(np.sort(sewn), np.linspace(0, 0.2, rows[0]), atol=1e-6)
    np.testing.assert_allclose(mates, sewn, atol=1e-6)


def test_an_opening_between_two_seams_stays_open():
    two_panels((7, 7), [(0, 0), (1, 1), (5, 5), (6, 6)])
    assert len(stitch_heights()[0]) == 4


def test_two_threads_from_one_vertex_sew_it_to_the_edge_between_them():
    two_panels((3, 2), [(1, 0), (1, 1)])
    np.testing.assert_allclose(stitch_heights(), [[0.1], [0.1]], atol=1e-6)


def test_a_subdivision_above_the_simulation_leaves_no_holes_in_a_seam():
    obj, _, _ = two_panels(*LADDERS["even"])
    obj.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    obj.modifiers.move(1, 0)
    sewn, mates = stitch_heights()
    assert len(sewn) == 9
    np.testing.assert_allclose(mates, sewn, atol=1e-6)


def test_the_stitch_attribute_picks_among_the_loose_edges():
    obj, right, _ = two_panels(*LADDERS["even"])
    marks = [right[0] in edge.vertices for edge in obj.data.edges]
    obj.data.attributes.new("supple_stitch", "BOOLEAN", "EDGE").data.foreach_set("value", marks)
    np.testing.assert_allclose(stitch_heights(), [[0], [0]])


def test_sewing_with_no_loose_edges_is_warned_of():
    scenes.cloth().supple.cloth.sew = True
    assert '"Sheet" has Sew Loose Edges on, but no loose edge' in scenes.sample().warnings[0]


@pytest.mark.parametrize("ladder", ["even", "fans"])
def test_k5_two_plain_panels_close_and_only_when_asked(ladder):
    obj, right, left = two_panels(*LADDERS[ladder])
    scenes.pin(obj, np.isin(np.arange(len(obj.data.vertices)), right - 3))
    assert scenes.events(scenes.bake(12), "SEAM_OPEN") == []
    assert max(gap(frame[right], frame[left]) for frame in scenes.motion(obj)) < 1e-5
    assert scenes.crossings(obj) == 0
    obj.supple.cloth.sew = False
    scenes.bake(2)
    assert gap(scenes.shown(obj)[right], scenes.shown(obj)[left]) > 0.09


def test_a_seam_that_cannot_close_is_reported():
    obj, right, left = two_panels(*LADDERS["even"])
    scenes.pin(obj, np.isin(np.arange(40), [*right, *left]))
    report = scenes.bake(3)
    event = scenes.events(report, "SEAM_OPEN")[-1]
    assert (event["part"], event["frame"]) == ("Panels", 3)
    assert event["vertex"] in (*right, *left)
    assert event["amount"] == pytest.approx(0.1, abs=0.005)
    assert any(warning.startswith('"Panels" has a seam that is open by up to') for warning in report.warnings)


def test_k6_a_curtain_is_sewn_to_anchors():
    sheet, top = meshes.sheet(1, 13).turned("x", 90), np.arange(156, 169, 3)
    anchors = sheet.points[top] + (0, 0, 0.3)
    threads = [(int(vertex), 169 + k) for k, vertex in enumerate(top)]
    curtain = add_mesh("Curtain", meshes.Mesh(np.vstack([sheet.points, anchors]), sheet.quads), threads)
    curtain.supple.kind, curtain.supple.cloth.sew = "CLOTH", True
    scenes.pin(curtain, np.arange(174) >= 169)
    scenes.bake(24)
    motion = scenes.motion(curtain)
    assert scenes.distances(motion[:, 169:], anchors).max() < 1e-6
    assert scenes.distances(motion[-1, top], anchors).max() < 0.002


def add_seam(obj, vertices, other, other_vertices):
    seam = obj.supple.seams.add()
    seam.group = add_group(obj, "Seam", np.isin(np.arange(len(obj.data.vertices)), vertices))
    seam.other_group = add_group(other, "Mate", np.isin(np.arange(len(other.data.vertices)), other_vertices))
    seam.other = other if other != obj else None
    return seam


def two_objects(kind="CLOTH"):
    (first, _, right), (second, left, _) = panel(4, 5, 0), panel(4, 8, 0.3)
    sewn, other = scenes.part("Sewn", first, "CLOTH"), scenes.part("Other", second, kind)
    scenes.pin(other, scenes.modelled(other)[:, 0] > 0.49)
    return add_seam(sewn, right, other, left), right, left


@pytest.mark.parametrize("kind", ["CLOTH", "COLLIDER"])
def test_borders_of_different_counts_are_sewn_between_objects(kind):
    _, right, left = two_objects(kind)
    scenes.bake(8)
    for a, b in zip(scenes.motion("Sewn")[:, right], scenes.motion("Other")[:, left], strict=True):
        assert max(gap(a, b), gap(b, a)) < 0.002
        assert scenes.distances(a[0], b[0]) < 1e-5


def test_flip_joins_the_other_ends():
    seam, right, left = two_objects()
    for seam.flip in (False, True):
        layout = scenes.sample().layouts["Other"]
        mate = layout.stitch_edges[layout.stitch_vertices == left[0]][0, 0]
        assert mate == right[-1 if seam.flip else 0]


def test_two_rings_are_sewn_without_a_twist():
    upper, lower = scenes.sleeve(around=16), scenes.sleeve(around=11, low=-0.8, high=0).turned("z", 100)
    obj = scenes.part("Tubes", scenes.joined(upper, meshes.Mesh(lower.points * (1, -1, 1), lower.quads)), "CLOTH")
    points = scenes.modelled(obj)
    add_seam(obj, np.arange(16), obj, np.flatnonzero(abs(points[:, 2]) < 1e-6))
    layout = scenes.sample().layouts["Tubes"]
    ends = points[layout.stitch_edges]
    mates = ends[:, 0] + layout.stitch_shares[:, None] * (ends[:, 1] - ends[:, 0])
    assert sorted(layout.stitch_vertices) == list(range(16))
    assert scenes.distances(points[layout.stitch_vertices, :2], mates[:, :2]).max() < 0.022


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda seam: setattr(seam, "group", ""), '"Sewn" has a seam with no vertex group on "Sewn"'),
        (lambda seam: setattr(seam, "other_group", "Gone"), '"Other" has no vertex group "Gone" for its seam'),
        (lambda seam: seam.other.vertex_groups["Mate"].add([3], 1, "ADD"), '"Other" cannot be sewn along "Mate"'),
        (lambda seam: setattr(seam.other.supple, "kind", "NONE"), '"Sewn" has "Other" as its Sew To, but'),
    ],
)
def test_a_bad_seam_is_named(spoil, message):
    spoil(two_objects()[0])
    with pytest.raises(supple.SuppleError, match=message):
        scenes.bake()


def set_fold(obj, on_edge, degrees):
    bpy.context.view_layer.objects.active = obj
    bpy.context.tool_settings.mesh_select_mode = (False, True, False)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    for edge in bmesh.from_edit_mesh(obj.data).edges:
        edge.select = all(on_edge(vertex.index) for vertex in edge.verts)
    bpy.ops.supple.set_fold(angle=np.radians(degrees))
    bpy.ops.object.mode_set(mode="OBJECT")


def fold_angles(row, normal):
    """Along a row of points that crosses the folds. Positive is a ridge on the side of `normal`."""
    steps = np.diff(row, axis=0)
    before, after = steps[:-1], steps[1:]
    axis = np.cross(normal, row[-1] - row[0])
    return np.degrees(np.arctan2(np.cross(before, after) @ axis / np.linalg.norm(axis), (before * after).sum(axis=1)))


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_positive_fold_is_a_ridge(scene, mirrored):
    scene.use_gravity = False
    sheet = scenes.cloth(size=0.04, side=3)
    sheet.scale.x, sheet.supple.cloth.bend = -1 if mirrored else 1, 1e-4
    set_fold(sheet, lambda vertex: vertex % 3 == 1, 90)
    scenes.bake(12)
    assert fold_angles(scenes.shown(sheet)[3:6], (0, 0, 1)) == pytest.approx([90], abs=5)


def test_a_fold_in_degrees_is_refused():
    scenes.cloth().data.attributes.new("supple_fold", "FLOAT", "EDGE").data[0].value = 150
    with pytest.raises(supple.SuppleError, match=r'"Sheet" has a fold of 8594°.*radians'):
        scenes.bake()


@pytest.mark.slow
def test_k7_pleats_keep_their_angles():
    across, down = np.meshgrid(np.arange(21), np.linspace(0, -0.5, 15))
    half = np.radians(75)
    flat = meshes.patch(np.stack([0.02 * across, 0 * down, down], axis=-1)[::-1])
    skirt = scenes.part("Pleats", flat, "CLOTH")
    for side in (0, 1):
        set_fold(skirt, lambda vertex, side=side: vertex % 21 % 2 == side, 150 if side else -150)
    # A shape key gathers the top edge into a zigzag, and the rest hangs from it.
    gathered = flat.points.copy()
    gathered[-21:, :2] = np.stack(
        [0.2 + 0.02 * np.cos(half) * (across[0] - 10), -0.02 * np.sin(half) * (across[0] % 2)], 1
    )
    skirt.shape_key_add(name="Basis")
    gather = skirt.shape_key_add(name="Gathered")
    gather.data.foreach_set("co", gathered.ravel())
    scenes.key(gather, "value", {1: 0, 16: 1})
    scenes.pin(skirt, flat.points[:, 2] == 0)
    scenes.bake(72)
    angles = fold_angles(scenes.shown(skirt).reshape(15, 21, 3)[7], (0, -1, 0))
    np.testing.assert_allclose(angles, np.where(np.arange(1, 20) % 2, 150, -150), atol=20)
    assert scenes.crossings(skirt) == 0
