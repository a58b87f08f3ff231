"""Where the simulation stands among the modifiers, and the Triangulate switch."""

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meshes
import supple
from readback import evaluated
from stage import add_armature, add_hook, add_mesh, add_object, skin
from supple.api import exchange
from supple.scene import nodes
from supple.shot import layouts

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


def test_flesh_that_becomes_cloth_is_warned_of_its_solidify():
    sheet = add_mesh("Sheet", meshes.sheet(1, 3))
    sheet.modifiers.new("Solidify", "SOLIDIFY")
    sheet.supple.kind = "FLESH"
    sheet.supple.kind = "CLOTH"
    assert '"Solidify" above the simulation, so each of its two skins' in scenes.bake(2).warnings[0]


def hooked(sheet):
    scenes.key(add_hook(sheet, "Hook", (0, 0, 0), np.ones(36)), "location", {1: 0, 6: 0.1}, index=2)


def skinned(sheet):
    rig = add_armature("Rig", [("Bone", None, (0, 0, 0), (0, 1, 0))])
    skin(sheet, rig, {"Bone": np.ones(36)})
    scenes.key(rig.pose.bones["Bone"], "location", {1: 0, 6: 0.1}, index=2)


def bound(sheet):
    body = add_mesh("Body", meshes.sheet(1, 2).moved(0, 0, -0.1))
    body.shape_key_add(name="Basis")
    raised = body.shape_key_add(name="Raised")
    for point in raised.data:
        point.co.z += 0.1
    scenes.key(raised, "value", {1: 0, 6: 1})
    bpy.context.scene.frame_set(1)
    sheet.modifiers.new("Bound", "SURFACE_DEFORM").target = body
    with bpy.context.temp_override(object=sheet):
        bpy.ops.object.surfacedeform_bind(modifier="Bound")


@pytest.mark.parametrize("triangulate", [False, True])
@pytest.mark.parametrize("rig", [hooked, skinned, bound])
def test_a_rig_that_is_added_after_the_kind_moves_the_pins_once(rig, triangulate):
    def bake(kind_at_first):
        scenes.reset()
        sheet = scenes.part("Sheet", meshes.sheet(0.4, 6), kind_at_first)
        rig(sheet)
        sheet.supple.kind, sheet.supple.triangulate = "CLOTH", triangulate
        scenes.pin(sheet, np.arange(36) < 6)
        assert scenes.bake().warnings == []
        return scenes.motion(sheet)

    late, early = bake("CLOTH"), bake("NONE")
    np.testing.assert_allclose(late[-1, :6, 2], 0.1, atol=1e-5)
    np.testing.assert_array_equal(late, early)


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("HOOK SUBSURF SOLIDIFY ARMATURE", "HOOK ARMATURE Supple SUBSURF SOLIDIFY"),
        ("MIRROR ARMATURE SUBSURF", "MIRROR ARMATURE Supple SUBSURF"),
        ("MULTIRES HOOK", "HOOK Supple MULTIRES"),
        ("SMOOTH MESH_DEFORM LATTICE", "SMOOTH MESH_DEFORM Supple LATTICE"),
    ],
)
def test_a_rig_moves_up_with_only_what_it_needs(added, expected):
    sheet = scenes.cloth(side=3)
    sheet.location.x = 1
    for kind in added.split():
        modifier = sheet.modifiers.new(kind, kind)
        if kind == "MIRROR":
            modifier.mirror_object = scenes.floor(-5)
    assert scenes.bake().warnings == []
    assert order(sheet) == expected.split()
    assert scenes.drop(sheet) > 0.1


def test_a_rig_that_was_under_solidify_feeds_the_cloth():
    sheet = add_mesh("Sheet", meshes.sheet(0.4, 6))
    sheet.modifiers.new("Solidify", "SOLIDIFY")
    skinned(sheet)
    sheet.supple.kind = "CLOTH"
    scenes.pin(sheet, np.arange(36) < 6)
    assert scenes.bake().elements == {"Sheet": 50}
    np.testing.assert_allclose(scenes.shown(sheet)[:6, 2], 0.1, atol=1e-5)


def test_a_hook_that_touches_up_a_bake_survives_a_save_and_with_pin_to_last_a_bake(blend):
    scenes.bake()
    sheet, plain = bpy.data.objects["Sheet"], scenes.drop("Sheet")
    hooked(sheet)
    scenes.save(blend)
    assert scenes.drop(sheet) == pytest.approx(plain - 0.1, abs=1e-5)
    sheet.modifiers["Hook"].use_pin_to_last = True
    scenes.bake()
    assert scenes.drop(sheet) == pytest.approx(plain - 0.1, abs=1e-5)


def override_of(library):
    scene = scenes.reset()
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Sheet"]
    sheet = wanted.objects[0].override_create()
    scene.collection.objects.link(sheet)
    sheet.name = "Override"
    return sheet


@pytest.mark.parametrize("in_library", [True, False])
def test_a_late_rig_on_a_linked_character_is_still_right_after_reloading(blend, in_library):
    sheet = bpy.data.objects["Sheet"]
    scenes.pin(sheet, np.arange(36) < 6)
    hooked(sheet)
    if not in_library:
        sheet.modifiers.remove(sheet.modifiers["Hook"])
    sheet = override_of(scenes.save(blend))
    if not in_library:
        hook = sheet.modifiers.new("Hook", "HOOK")
        hook.object, hook.vertex_group = add_object("Handle"), "Hook"
        scenes.key(hook.object, "location", {1: 0, 6: 0.1}, index=2)
    scenes.bake()
    scenes.load(scenes.save(blend.with_name("linked.blend")))
    np.testing.assert_allclose(scenes.shown("Override")[:6, 2], 0.1, atol=1e-5)
    assert order(bpy.data.objects["Override"]) == ["Hook", "Supple"]


def test_a_rig_that_the_library_holds_below_the_simulation_is_refused(blend):
    scenes.bake()
    hooked(bpy.data.objects["Sheet"])
    override_of(scenes.save(blend))
    with pytest.raises(supple.SuppleError, match=r'"Override" has "Hook" below the simulation.*in the library'):
        scenes.bake()


def test_a_mirror_below_the_simulation_is_warned_of():
    scenes.cloth().modifiers.new("Mirror", "MIRROR")
    (warning,) = scenes.bake(2).warnings
    assert '"Sheet" has "Mirror" below the simulation, so only one side is simulated' in warning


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
    simulated = layouts.read(tmp_path, exchange.export(scene, tmp_path))[0].triangles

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


@pytest.mark.parametrize("kind_in_library", ["NONE", "CLOTH"])
def test_an_override_removes_its_own_modifiers_and_only_hides_the_librarys(blend, kind_in_library):
    sheet = bpy.data.objects["Sheet"]
    sheet.supple.triangulate = True
    scenes.bake()
    sheet.supple.kind = kind_in_library
    settings = override_of(scenes.save(blend)).supple
    settings.kind = "CLOTH"
    scenes.bake()
    settings.triangulate = False
    scenes.load(shot := scenes.save(blend.with_name("linked.blend")))
    sheet = bpy.data.objects["Override"]
    assert len(sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons) == 25
    assert scenes.drop(sheet) > 0.1

    sheet.supple.kind = "NONE"
    scenes.load(scenes.save(shot))

    assert scenes.drop("Override") == 0
    assert bool(order(bpy.data.objects["Override"])) == (kind_in_library == "CLOTH")
