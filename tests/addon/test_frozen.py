"""Baking some parts again while others keep their bakes."""

import bpy
import numpy as np
import pytest

import meshes
import supple
from supple.cli import main

from . import scenes


@pytest.fixture
def hammock(tmp_path):
    """A baked hammock, and a heavy patch above it that is not baked yet."""
    hammock = scenes.cloth("Hammock")
    scenes.pin(hammock, abs(scenes.modelled(hammock)[:, 0]) > 0.19)
    scenes.key(hammock, "location", {1: 0, 10: 0.05}, index=2)
    scenes.save(tmp_path / "shot.blend")
    scenes.bake(10)
    scenes.cloth("Patch", size=0.1, side=3, z=0.02).supple.cloth.density = 5
    return hammock


def assert_rests_on_the_hammock(frame):
    lift = scenes.drop("Hammock", frame) - scenes.drop("Patch", frame)
    assert -0.01 < lift < 0.01


def test_a_frozen_part_keeps_all_its_bake_and_carries_others(scene, hammock):
    cache, played = scenes.cache_path(hammock).read_bytes(), scenes.motion(hammock)
    hammock.supple.state, hammock.supple.cloth.shrink, hammock.name = "FROZEN", 2, "Renamed"
    scene.frame_start = 2
    assert list(scenes.bake(8).elements) == ["Patch"]
    scene.frame_start, scene.frame_end, hammock.name = 1, 10, "Hammock"
    assert scenes.cache_path(hammock).read_bytes() == cache
    np.testing.assert_array_equal(scenes.motion(hammock), played)
    assert_rests_on_the_hammock(8)


def test_a_frozen_part_stays_in_its_group(hammock):
    bpy.data.objects["Patch"].supple.contact.allow_group_intersection = True
    scenes.bake(only=["Patch"])
    assert_rests_on_the_hammock(10)


def test_only_freezes_the_others_for_one_bake(hammock):
    played = scenes.motion(hammock)
    assert bpy.ops.supple.bake(only="Patch") == {"FINISHED"}
    np.testing.assert_array_equal(scenes.motion(hammock), played)
    assert_rests_on_the_hammock(10)
    assert hammock.supple.state == "SIMULATE"
    hammock.supple.state = "FROZEN"
    assert list(scenes.bake(only=[hammock]).elements) == ["Hammock"]


def test_only_works_from_the_command_line_and_on_another_machine(hammock, tmp_path):
    played, blend, job = scenes.motion(hammock), str(scenes.save(tmp_path / "shot.blend")), str(tmp_path / "job")
    for commands in (
        [["bake", blend, "--only", "Patch"]],
        [["export", blend, job, "--only", "Patch"], ["solve", job], ["attach", blend, job]],
    ):
        assert [main(command) for command in commands] == [0] * len(commands)
        scenes.load(blend)
        np.testing.assert_array_equal(scenes.motion("Hammock"), played)
        assert_rests_on_the_hammock(10)


def test_a_follower_is_added_to_a_finished_bake_without_simulating(hammock):
    bpy.data.objects["Patch"].supple.kind = "NONE"
    dense = scenes.part("Dense", meshes.sheet(0.4, 6), "FOLLOWER")
    dense.supple.follow = hammock
    assert scenes.bake(only=["Dense"]).steps == 0
    np.testing.assert_allclose(scenes.motion(dense), scenes.motion(hammock), atol=1e-6)


def test_a_follower_is_made_again_with_its_leader_unless_it_is_frozen(hammock):
    dense = scenes.part("Dense", meshes.sheet(0.4, 6), "FOLLOWER")
    dense.supple.follow = hammock
    scenes.bake()
    loaded, dense.supple.state = scenes.motion(dense), "FROZEN"
    bpy.data.objects["Patch"].supple.kind = "NONE"
    scenes.bake()
    np.testing.assert_array_equal(scenes.motion(dense), loaded)
    dense.supple.state = "SIMULATE"
    scenes.bake(only=[hammock])
    np.testing.assert_allclose(scenes.motion(dense), scenes.motion(hammock), atol=1e-6)
    assert scenes.distances(scenes.motion(dense), loaded).max() > 1e-3


def test_a_frozen_part_replays_its_preroll(scene):
    scene.supple.preroll = 12
    rig, _, sleeve = scenes.limb()
    rig.pose.bones["Shin"].rotation_euler.x = 1
    scenes.bake(2)
    cuff = scenes.part("Cuff", scenes.sleeve(0.085, rings=3, low=0.12, high=0.2), "CLOTH")
    cuff.supple.attach_to = sleeve
    scenes.bake(only=[cuff])
    assert scenes.distances(scenes.shown(cuff).mean(axis=0), scenes.shown(sleeve)[:20].mean(axis=0)) < 0.02


@pytest.mark.parametrize(
    ("only", "spoil", "message"),
    [
        ("Hammock", lambda _mesh: None, '"Patch" is to be frozen, but has no bake to keep'),
        ("Patch", lambda mesh: mesh.flip_normals(), '"Hammock" is to be frozen, but its mesh has changed'),
        ("Nobody", lambda _mesh: None, '"Nobody" cannot be baked: "Scene" has no such object'),
    ],
)
def test_what_cannot_be_frozen_is_named(hammock, tmp_path, only, spoil, message):
    files = scenes.snapshot(tmp_path)
    spoil(hammock.data)
    with pytest.raises(supple.SuppleError, match=message):
        scenes.bake(only=[only])
    assert scenes.snapshot(tmp_path) == files
