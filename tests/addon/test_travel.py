"""How much of its root's motion the cloth feels, and teleports."""

import numpy as np
import pytest

import meshes
import supple
from stage import add_hook, add_object

from . import scenes


def lag(root_motion=None, mover=lambda sheet: sheet):
    """How far the hem trails on each frame, when the sheet is moved and turned from frame 4 on."""
    scenes.reset(10)
    sheet = scenes.hanging()
    moved = mover(sheet)
    scenes.key(moved, "location", {4: 0, 10: 0.15}, index=1)
    scenes.key(moved, "rotation_euler", {4: 0, 10: 0.3}, index=2)
    animated = scenes.motion(sheet)
    if root_motion:
        scenes.key(sheet.supple, "root_motion", root_motion)
    scenes.bake()
    return scenes.distances(scenes.motion(sheet), animated).max(axis=1)


def test_root_motion_sets_the_share_that_is_felt_and_takes_keys():
    whole = lag()
    assert whole.max() > 0.03
    assert lag({1: 0.5}).max() / whole.max() == pytest.approx(0.5, abs=0.08)
    keyed = lag({7: 0, 8: 1})
    assert keyed[:7].max() < 0.001
    assert keyed[-1] > 0.01


def test_any_object_can_be_the_root():
    def by_hook(sheet):
        sheet.supple.root = add_hook(sheet, "Hook", (0, 0, 0), np.ones(36))
        return sheet.supple.root

    assert lag({1: 0}, by_hook).max() < 0.001


def test_the_root_is_the_hips_unless_another_bone_is_named():
    rig, _, sleeve = scenes.limb()
    scenes.key(rig.pose.bones["Hips"], "location", {1: 0, 6: 0.4}, index=0)
    sleeve.supple.root_motion, animated, lags = 0, scenes.motion(sleeve), []
    for sleeve.supple.root_bone in ("", "Top"):
        scenes.bake()
        lags.append(scenes.distances(scenes.motion(sleeve), animated).max())
    assert lags[0] < 0.003
    assert lags[1] > 0.015
    sleeve.supple.root_bone = "Tail"
    with pytest.raises(supple.SuppleError, match=r'"Sleeve" has the Root Bone "Tail", which "Rig" lacks'):
        scenes.bake()


def test_a_key_out_of_range_is_named_with_its_frame():
    scenes.key(scenes.hanging().supple, "root_motion", {3: 1, 4: 2})
    with pytest.raises(supple.SuppleError, match=r'"Sheet" has Root Motion .* at 2 on frame 4'):
        scenes.bake()


def test_root_motion_with_no_root_is_warned_of():
    scenes.cloth().supple.root_motion = 0
    assert "Choose its Root" in scenes.sample().warnings[0]


def walk(cut, teleport_speed=15):
    """The sleeve in the rig's space. At frame 5 the rig is put `cut` metres aside, and turned round."""
    scenes.reset(8).supple.teleport_speed = teleport_speed
    rig, _, sleeve = scenes.limb()
    stage = rig.parent = add_object("Stage")
    scenes.key(rig, "location", {frame: 0.05 * frame for frame in range(1, 9)}, index=1)
    scenes.key(stage, "location", {4: 0, 5: cut}, index=0)
    scenes.key(stage, "rotation_euler", {4: 0, 5: 2.5 * (cut > 1)}, index=2)
    report, frames = scenes.bake(), []
    for frame in range(1, 9):
        points, back = scenes.shown(sleeve, frame), np.array(rig.matrix_world.inverted())
        frames.append(points @ back[:3, :3].T + back[:3, 3])
    return np.array(frames), report


def test_a_teleport_is_not_felt_and_is_reported():
    (plain, _), (jumped, report) = walk(0), walk(20)
    assert scenes.distances(jumped, plain).max() < 0.003
    assert [(each["part"], each["frame"]) for each in scenes.events(report, "TELEPORTED")] == [
        ("Body", 5),
        ("Sleeve", 5),
    ]
    assert any(each.startswith('"Sleeve" jumped with its root on frame 5, by up to') for each in report.warnings)


def test_teleport_speed_tells_a_jump_from_a_jerk():
    (plain, _), (felt, report), (unfelt, _) = walk(0), walk(0.2), walk(0.2, teleport_speed=2)
    assert scenes.events(report, "TELEPORTED") == []
    assert scenes.distances(unfelt, plain).max() < 0.003 < 0.01 < scenes.distances(felt, plain).max()


def test_steady_speed_is_no_teleport_however_high():
    scenes.cloth(z=1)
    bullet = scenes.part("Bullet", meshes.ball(0.05, 1), "COLLIDER")
    scenes.key(bullet, "location", {frame: 2 * max(frame - 2, 0) for frame in range(1, 7)}, index=0)
    assert scenes.bake().events == []
