"""Where the simulation stands among the modifiers, and the Triangulate switch."""

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meshes
from readback import evaluated
from stage import add_hook, add_mesh
from supple.api import exchange
from supple.scene import nodes
from supple.shot import description

from . import scenes


def order(obj):
    return [modifier.name for modifier in obj.modifiers]


def as_set(triangles):
    """Each triangle from its lowest corner, so that the winding counts and the order does not."""
    return sorted(tuple(np.roll(triangle, -triangle.argmin())) for triangle in triangles)


def test_what_existed_is_above_and_what_is_added_is_below():
    sheet = add_mesh("Sheet", meshes.sheet(1, 3))
    sheet.modifiers.new("Armature", "ARMATURE")
    sheet.supple.kind = "CLOTH"
    sheet.modifiers.new("Subdivision", "SUBSURF")
    assert order(sheet) == ["Armature", "Supple", "Subdivision"]
    assert not sheet.modifiers["Supple"].show_viewport
    sheet.supple.kind = "NONE"
    assert order(sheet) == ["Armature", "Subdivision"]


@pytest.mark.parametrize(("kind", "place"), [("CLOTH", 0), ("FLESH", 1)])
def test_solidify_thickens_simulated_cloth_but_gives_flesh_its_inside(kind, place):
    sheet = add_mesh("Sheet", meshes.sheet(1, 3))
    sheet.modifiers.new("Solidify", "SOLIDIFY")
    sheet.supple.kind = kind
    assert order(sheet).index("Supple") == place


def surface_data(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return (
        [tuple(corner.uv) for corner in mesh.uv_layers[0].data],
        [(face.material_index, *face.vertices) for face in mesh.polygons],
        [[group.weight for group in vertex.groups] for vertex in mesh.vertices],
    )


def test_modifiers_above_feed_the_simulation_and_those_below_act_on_it():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, size=0.4)
    sheet = bpy.context.object
    for vertex in sheet.data.vertices:
        vertex.co.x += 0.2
    sheet.vertex_groups.new(name="Paint").add([0, 1], 0.5, "REPLACE")
    sheet.modifiers.new("Mirror", "MIRROR")
    sheet.modifiers.new("Subdivision", "SUBSURF").levels = 2
    sheet.supple.kind = "CLOTH"
    sheet.modifiers.new("Solidify", "SOLIDIFY")
    before, data = scenes.shown(sheet, 1), surface_data(sheet)

    report = scenes.bake()

    assert report.elements == {"Grid": 2 * 4 * 16 * 2}
    assert report.warnings == []
    np.testing.assert_allclose(scenes.shown(sheet, 1), before, atol=1e-6)
    assert scenes.drop(sheet) > 0.1
    assert surface_data(sheet) == data


def test_levels_that_differ_above_the_simulation_are_warned_of(scene):
    sheet = scenes.cloth(side=3)
    subdivision = sheet.modifiers.new("Subdivision", "SUBSURF")
    assert scenes.bake(2).warnings == []
    sheet.modifiers.move(1, 0)
    (warning,) = scenes.bake().warnings
    assert '"Sheet" has "Subdivision" above the simulation, at level 1 in the viewport and 2 in renders' in warning
    subdivision.levels = 2
    scene.render.use_simplify, scene.render.simplify_subdivision = True, 0
    assert "Simplify" in scenes.bake().warnings[0]
    subdivision.show_viewport = False
    assert "only in renders" in scenes.bake().warnings[0]


def test_a_driven_modifier_below_stays_out_of_the_simulation():
    sheet = scenes.cloth(side=3)
    scenes.key(sheet.modifiers.new("Subdivision", "SUBSURF"), "show_viewport", {1: False, 3: True})
    assert scenes.bake().elements == {"Sheet": 8}
    assert len(scenes.shown(sheet, 1)) == 9
    assert len(scenes.shown(sheet, 4)) == 25


def test_the_modifier_may_be_renamed_or_deleted_and_the_artists_own_cache_is_left_alone():
    sheet = scenes.cloth()
    sheet.modifiers["Supple"].name = "My cloth"
    sheet.modifiers.new("Theirs", "MESH_CACHE").show_viewport = False
    scenes.bake()
    assert order(sheet) == ["My cloth", "Theirs"]
    assert sheet.modifiers["Theirs"].filepath == ""
    sheet.modifiers.remove(sheet.modifiers["My cloth"])
    scenes.bake()
    assert order(sheet) == ["Theirs", "Supple"]
    assert scenes.drop(sheet) > 0.1


def test_triangulate_draws_the_solvers_triangles_on_every_frame(scene, tmp_path):
    points = [
        (0, 0, 0),
        (1, 0, 0),
        (1, 1, 0),
        (0, 1, 0),
        (1.7, 0.6, 0),
        (2, 1.4, 0),
        (2, 0, 0),
        (0.4, 1.5, 0),
        (1, 2, 0),
    ]
    sheet = scenes.from_faces("Sheet", np.array(points) / 5, [(0, 1, 2, 3), (6, 4, 5, 1), (3, 2, 5, 8, 7)], "NONE")
    # The hook drags the square through concave, where Blender would choose its other diagonal.
    hook = add_hook(sheet, "Hook", (0, 0, 0), np.arange(9) == 1)
    scenes.key(hook, "location", {1: (0, 0, 0), 6: (-0.18, 0.18, 0.01)})
    sheet.supple.kind = "CLOTH"
    scenes.bake()
    plain = scenes.motion(sheet)
    (simulated,) = description.read_triangles(tmp_path, exchange.export(scene, tmp_path))

    sheet.supple.triangulate = True

    for frame in range(1, 7):
        np.testing.assert_array_equal(scenes.shown(sheet, frame), plain[frame - 1])
        assert as_set(evaluated(sheet).triangles) == as_set(simulated)
    _, faces, _ = scenes.played_without_supple(scenes.save(tmp_path / "shot.blend"), "Sheet", 6)
    assert faces == len(simulated)
    assert scenes.bake().elements == {"Sheet": len(simulated)}
    np.testing.assert_array_equal(scenes.motion(sheet), plain)
    sheet.supple.triangulate = False
    assert order(sheet) == ["Hook", "Supple"]


def test_triangulate_gives_way_to_multires_with_a_warning():
    sheet = scenes.cloth()
    sheet.modifiers.new("Multires", "MULTIRES")
    sheet.supple.triangulate = True
    assert "cannot be triangulated" in scenes.bake().warnings[0]
    assert scenes.drop(sheet) > 0.1


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_the_triangulator_splits_any_face_as_blender_does(seed):
    random, points, faces = np.random.default_rng(seed), [], []
    for corners in (3, 4, 4, 4, 4, 4, 5, 6, 9) * 4:
        angle = np.linspace(0, 2 * np.pi, corners, endpoint=False)
        outline = np.stack([np.cos(angle), np.sin(angle), np.zeros(corners)], axis=1)
        if random.random() < 0.7:  # The rest are regular, where every choice is a tie.
            outline = outline * random.uniform(0.1, 1, (corners, 1)) + random.normal(0, 0.15, (corners, 3))
        if corners == 4 and random.random() < 0.4:
            outline[1] = (outline[0] + outline[2]) / 2
        faces.append(list(range(len(points), len(points) + corners)))
        points += list(outline @ np.linalg.qr(random.normal(size=(3, 3)))[0] + random.normal(size=3))
    obj = scenes.from_faces("Faces", points, faces, "NONE")
    blenders = evaluated(obj).triangles
    obj.modifiers.new("Triangles", "NODES").node_group = nodes.triangulator()
    assert as_set(evaluated(obj).triangles) == as_set(blenders)
