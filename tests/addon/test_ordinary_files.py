"""Transforms, units, timing, polygons and names that differ from the defaults and must not matter."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

import meshes
from stage import add_object

from . import scenes

SHEET = meshes.sheet(0.4, 6)
TURN = Euler((0.4, -0.7, 1.1)).to_matrix().to_4x4()
PLACEMENTS = {
    "scaled": Matrix.Scale(0.01, 4),
    "mirrored": Matrix.Diagonal((2, 0.5, -1, 1)),
    "rotated": Matrix.Translation((3, -2, 1)) @ TURN,
}


def swing(obj):
    """Hang a sheet by one edge, with pressure so that the side that it faces counts."""
    obj.supple.cloth.model, obj.supple.cloth.pressure = "NEO_HOOKEAN", 0.5  # It has no weave to turn with the object.
    scenes.pin(obj, np.arange(36) < 6)
    scenes.bake(8)
    return scenes.motion(obj)


@pytest.fixture
def plain_swing():
    motion = swing(scenes.placed(SHEET, "CLOTH", Matrix()))
    assert motion[-1, :, 2].min() < -0.1
    scenes.reset()
    return motion


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_a_transform_does_not_change_cloth(plain_swing, placement):
    sheet = scenes.placed(SHEET, "CLOTH", PLACEMENTS[placement])
    mesh = scenes.modelled(sheet)
    np.testing.assert_allclose(swing(sheet), plain_swing, atol=1e-3)
    np.testing.assert_allclose(sheet.matrix_world, PLACEMENTS[placement], atol=1e-6)
    np.testing.assert_array_equal(scenes.modelled(sheet), mesh)


def test_a_parent_that_shears_does_not_change_cloth(plain_swing):
    parent = add_object("Parent")
    parent.scale = (1, 2, 3)
    sheet = scenes.placed(SHEET, "CLOTH", Matrix.Diagonal((1, 2, 3, 1)) @ TURN)
    sheet.parent, sheet.matrix_basis = parent, TURN
    np.testing.assert_allclose(swing(sheet), plain_swing, atol=1e-3)


def test_a_centimetre_scene_does_not_change_cloth(plain_swing):
    bpy.context.scene.unit_settings.scale_length = 0.01
    np.testing.assert_allclose(0.01 * swing(scenes.placed(SHEET, "CLOTH", Matrix(), unit=0.01)), plain_swing, atol=1e-3)


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_transformed_flesh_lands_on_a_transformed_collider(placement):
    blob = scenes.placed(meshes.ball(0.1, 3).moved(0, 0, 0.12), "FLESH", PLACEMENTS[placement])
    blob.supple.flesh.element_size = 0.06
    scenes.placed(meshes.sheet(2, 2), "COLLIDER", PLACEMENTS[placement])
    scenes.bake(10)
    motion = scenes.motion(blob)
    assert 0 < motion[:, :, 2].min() < 0.004
    assert np.ptp(motion[-1], axis=0) == pytest.approx([0.2] * 3, rel=0.15)


def test_free_cloth_ignores_its_objects_animation():
    sheet = scenes.cloth()
    scenes.bake()
    still = scenes.motion(sheet)
    scenes.key(sheet, "location", {1: (0, 0, 0), 6: (1, 2, 3)})
    scenes.key(sheet, "scale", {1: (1, 1, 1), 6: (2, 3, 4)})
    scenes.bake()
    np.testing.assert_allclose(scenes.motion(sheet), still, atol=1e-5)


def test_polygons_loose_vertices_and_faces_with_no_area_bake_as_they_are():
    points = [(0, 0), (1, 0), (1, 1), (0, 1), (2, 0), (1.3, 0.5), (1, 2), (0.5, 2.5), (0, 2), (-1, 0), (-1, 0), (5, 5)]
    points += [(0.5, -1), (0.5, 0), (1, 0)]
    faces = [(0, 1, 2, 3), (1, 4, 5, 2), (3, 2, 6, 7, 8), (0, 3, 9, 10), (0, 12, 1, 13), (1, 14, 4)]
    sheet = scenes.from_faces("Sheet", np.pad(points, ((0, 0), (0, 1))) / 10, faces)
    bpy.context.scene.supple.air_density = 0
    scenes.bake()
    fall = scenes.shown(sheet) - scenes.modelled(sheet)
    np.testing.assert_allclose(fall[:10, 2], -9.81 / 2 * (5 / 24) ** 2, rtol=0.03)
    np.testing.assert_allclose(fall[11], 0, atol=1e-6)
    assert np.isfinite(fall).all()
    shown = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert [tuple(face.vertices) for face in shown.polygons] == faces


def pushed_from(first):
    scene = scenes.reset()
    scene.supple.use_frame_range, scene.supple.frame_start, scene.supple.frame_end = True, first, first + 7
    sheet = scenes.cloth(z=0.02)
    # Keyed on every frame, since Blender rounds a curve's in-betweens differently at frame 1001.
    scenes.key(scenes.floor(), "location", {first + step: 0.2 * step / 7 for step in range(8)}, index=2)
    assert scenes.bake().frames == 8
    return np.array([scenes.shown(sheet, frame) for frame in range(first - 2, first + 10)])


@pytest.mark.parametrize("first", [1001, -4])
def test_the_start_frame_does_not_matter_and_the_ends_hold(first):
    motion = pushed_from(first)
    np.testing.assert_array_equal(motion, pushed_from(1))
    assert motion[-1, :, 2].min() > 0.2
    np.testing.assert_array_equal(motion[0], motion[2])
    np.testing.assert_array_equal(motion[-1], motion[-3])


def test_fractional_frame_rates_and_time_stretching_keep_real_time(scene):
    def fall(seconds_a_frame):
        scenes.bake(25)
        return scenes.drop(sheet) / (9.81 / 2 * (24 * seconds_a_frame) ** 2)

    sheet, scene.supple.air_density = scenes.cloth(side=2), 0
    at_24 = fall(1 / 24)
    assert at_24 == pytest.approx(1, rel=0.01)
    scene.render.fps_base = 1.001
    assert fall(1.001 / 24) == pytest.approx(at_24, rel=5e-4)  # Ignoring the base would be out by 2e-3.
    scene.render.fps_base, scene.render.frame_map_new = 1, 200
    assert fall(1 / 48) == pytest.approx(1, rel=0.01)


def test_subframes_lie_between_frames():
    sheet = scenes.cloth()
    scenes.bake()
    assert scenes.drop(sheet, 3) < scenes.drop(sheet, 3.25) < scenes.drop(sheet, 3.75) < scenes.drop(sheet, 4)


def test_any_name_gets_a_cache_of_its_own(scene, tmp_path):
    names = ["a b", "a/b", "A/B", "a\\b", "../..", "платье 布", 'say "$(hi)" {0} %s', "CON", "布" * 21, "#"]
    sheets = [scenes.cloth(name, side=2 + index, z=index) for index, name in enumerate(names)]
    scene.name = "../Сцена #1"
    scenes.save(tmp_path / "плёнка {1} $HOME #" / "my shot.v2.blend")
    assert set(scenes.bake().elements) == set(names)
    paths = {str(scenes.cache_path(sheet)).lower() for sheet in sheets}
    assert len(paths) == len(names)
    for index, sheet in enumerate(sheets):
        assert scenes.cache_path(sheet).parents[3] == tmp_path / "плёнка {1} $HOME #" / "supple_cache"
        assert 0.1 < index + scenes.drop(sheet) < 0.25
