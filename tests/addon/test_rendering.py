"""What a render and an export get from a cache."""

import bpy
import numpy as np
import pytest

import meshes
import supple
from supple.cli import main

from . import scenes


def flying(frames):
    """A sheet that faces the camera and crosses its view at 0.2 m a frame. Only its cache moves it."""
    scene, sheet = bpy.context.scene, scenes.hanging(side=3)
    scenes.pin(sheet, np.ones(9))
    sheet.shape_key_add(name="Basis")
    away = sheet.shape_key_add(name="Away")
    for point in away.data:
        point.co.x += 0.2 * 100
    scenes.key(away, "value", {frame: (frame - 1) / 100 for frame in range(1, frames + 4)})
    scenes.bake(frames)
    sheet.shape_key_clear()
    return scene, sheet


def test_f4_subframes_lie_between_their_frames_in_any_order_and_the_ends_hold():
    _, sheet = flying(12)
    for frame, place in {10.25: 9.25, 9.75: 8.75, 10.5: 9.5, 0.75: -0.25, 12.25: 11.25, -5: 0, 20: 11}.items():
        assert scenes.shown(sheet, frame)[:, 0].mean() == pytest.approx(0.2 * place, abs=1e-5)


def coverage(path):
    """Along the middle row of a picture."""
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels).reshape(image.size[1], -1, 4)[image.size[1] // 2, :, 3]


def test_f4_every_frame_is_blurred_alike_and_renders_alone_as_in_the_sequence(tmp_path):
    scene, _ = flying(48)
    camera = scenes.ready_to_render()
    camera.data.type, camera.data.ortho_scale, camera.location.x = "ORTHO", 10.24, 4.7
    render, scene.cycles.samples = scene.render, 32
    render.resolution_x, render.resolution_y, render.use_motion_blur, render.motion_blur_shutter = 512, 4, True, 0.5
    render.filepath = f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    for frame in range(1, 49):
        covered = coverage(tmp_path / f"{frame:04}.png")
        # Each edge is a ramp of 0.1 m, which is 5 pixels. The integral of a (1 - a) over it is a sixth of that.
        assert (covered * (1 - covered)).sum() == pytest.approx(2 * 5 / 6, rel=0.15)
    for frame in (48, 1, 23):
        scene.frame_set(frame)
        render.filepath = str(tmp_path / "alone.png")
        bpy.ops.render.render(write_still=True)
        np.testing.assert_array_equal(coverage(tmp_path / "alone.png"), coverage(tmp_path / f"{frame:04}.png"))


@pytest.mark.parametrize("turned", ["bone", "object"])
def test_subframes_follow_a_fast_arc(scene, turned):
    rig, _, sleeve = scenes.limb()
    scenes.pin(sleeve, np.ones(90))
    turning = rig.pose.bones["Hips"] if turned == "bone" else rig
    scenes.key(turning, "rotation_euler", {frame: 0.9 * frame for frame in range(-2, 10)}, index=0)
    scene.supple.teleport_speed, times, errors = 0, np.arange(2, 5, 0.25), []
    animated = np.array([scenes.shown(sleeve, time) for time in times])
    for scene.supple.subframes in (0, 3):
        scenes.bake()
        errors.append(scenes.distances(np.array([scenes.shown(sleeve, time) for time in times]), animated).max())
    assert errors[0] > 0.05 or turned == "object"  # Blender turns an object along its own curve.
    assert errors[1] < 1e-3


def test_subframes_on_the_usual_steps_change_no_whole_frame_and_follow_a_fall(scene):
    sheet, scene.supple.air_density = scenes.cloth(), 0
    scenes.bake()
    whole, scene.supple.subframes = scenes.motion(sheet), 4
    scenes.bake()
    np.testing.assert_array_equal(scenes.motion(sheet), whole)
    sagitta = 0.6 * scenes.drop(sheet, 3) + 0.4 * scenes.drop(sheet, 4) - scenes.drop(sheet, 3.4)
    assert sagitta == pytest.approx(9.81 / 24**2 * 0.4 * 0.6 / 2, rel=0.1)


def test_f5_the_first_frame_does_not_matter():
    results = []
    for first in (1, 1001, -20):
        settings = scenes.reset().supple
        settings.use_frame_range, settings.frame_start, settings.frame_end = True, first, first + 99
        sheet = scenes.hanging(side=4)
        scenes.key(sheet, "location", {first: 0, first + 50: 0.5, first + 99: 0}, index=1)
        assert scenes.bake().frames == 100
        sheet.animation_data_clear()
        sheet.location = (0, 0, 0)
        results.append([scenes.shown(sheet, first + step) for step in (-9, 0, 30, 60, 99, 120)])
        np.testing.assert_array_equal(results[-1][::5], results[-1][1::3])
        assert supple.verify(bpy.context.scene, quick=True) == []
    assert scenes.distances(np.array(results), results[0]).max() < 1e-5


def read_back(path, frames):
    """By name, on each frame."""
    scene = scenes.reset()
    if path.suffix == ".abc":
        bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
    else:
        bpy.ops.wm.usd_import(filepath=str(path))
    return {obj.name: np.array([scenes.shown(obj, at) for at in frames]) for obj in scene.objects if obj.type == "MESH"}


@pytest.mark.parametrize("suffix", [".abc", ".usdc"])
def test_a_hidden_rigged_garment_is_exported_as_it_plays(scene, tmp_path, suffix):
    rig, _, sleeve = scenes.limb()
    scenes.key(rig.pose.bones["Shin"], "rotation_euler", {1: 0, 6: 1}, index=0)
    scenes.key(rig, "location", {1: 0, 6: 0.3}, index=1)
    scene.supple.subframes, target = 1, tmp_path / "out put" / f"布{suffix}"
    blend = scenes.save(tmp_path / "shot.blend")
    with pytest.raises(supple.SuppleError, match=r'Nothing was exported\. Missing: "Sleeve"'):
        supple.convert(scene, target)
    scenes.bake()
    times = np.arange(1, 6.1, 0.5 if suffix == ".abc" else 1)
    played, sleeve.hide_viewport, sleeve.hide_render = [scenes.shown(sleeve, at) for at in times], True, True
    assert main(["convert", str(scenes.save(blend)), str(target)]) == 0
    (found,) = read_back(target, times).values()
    assert scenes.distances(found, played).max() < 1e-5


@pytest.mark.slow
def test_f6_a_large_bake_is_handed_on_whole_and_stays_out_of_the_file(scene, tmp_path):
    sheet = scenes.part("Sheet", meshes.sheet(2, 100).turned("x", 90), "CLOTH")
    scenes.pin(sheet, scenes.modelled(sheet)[:, 2] > -0.9)
    scenes.key(sheet, "rotation_euler", {1: 0, 250: 0.5}, index=2)
    scene.supple.quality, blend = "DRAFT", scenes.save(tmp_path / "shot.blend")
    size = blend.stat().st_size
    scenes.bake(250)
    assert scenes.save(blend).stat().st_size - size < 1e6
    played, paths = scenes.motion(sheet), [tmp_path / "sheet.abc", tmp_path / "sheet.usdc"]
    for path in paths:
        assert bpy.ops.supple.convert(filepath=str(path)) == {"FINISHED"}
    for path in paths:
        assert scenes.distances(read_back(path, range(1, 251))["Sheet"], played).max() < 1e-5
