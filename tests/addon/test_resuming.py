"""A bake goes on from what is cached, and gives the bytes of an unbroken one."""

import json

import bpy
import numpy as np
import pytest

import meshes
import supple
from supple.api import baking
from supple.shot import limits
from supple.takes import checkpoints

from . import scenes


def dressed_limb():
    rig, *_ = scenes.limb()
    scenes.key(rig.pose.bones["Shin"], "rotation_euler", {1: 0.5, 8: 2.4, 16: 0}, index=0)
    scenes.key(rig, "location", {1: 0, 16: 1}, index=0)
    bpy.context.scene.supple.preroll = 3
    return rig


def rigged_flesh():
    dressed_limb()
    body = bpy.data.objects["Body"].supple
    body.kind, body.flesh.follow_rig, body.flesh.element_size = "FLESH", True, 0.05


def teleport():
    sheet = scenes.hanging()
    scenes.key(sheet, "location", {1: 0, 3: 0.1, 4: 5, 7: 5.1, 8: 9, 16: 9.3}, index=1)
    sheet.supple.root_motion = 0.5


def followed_with_subframes():
    sheet, _ = scenes.busy()
    scenes.part("Dense", meshes.sheet(0.4, 12).turned("x", 90), "FOLLOWER").supple.follow = sheet
    bpy.context.scene.supple.subframes = 2


def tangled_and_sewn():
    left, right = meshes.sheet(0.2, 4).moved(-0.13, 0, 0.05), meshes.sheet(0.2, 4).moved(0.13, 0, 0.05)
    both = scenes.joined(left, right)
    seams = [(4 * row + 3, 16 + 4 * row) for row in range(4)]
    scenes.from_faces("Sewn", both.points, both.quads.tolist(), edges=seams).supple.cloth.sew = True
    scenes.part("Through", meshes.sheet(0.15, 5).turned("x", 70).moved(0.13, 0, 0.08), "CLOTH")
    scenes.floor()


def on_a_frozen_part():
    hammock = scenes.cloth("Hammock")
    scenes.pin(hammock, abs(scenes.modelled(hammock)[:, 0]) > 0.19)
    scenes.bake(16)
    hammock.supple.state = "FROZEN"
    scenes.cloth("Patch", size=0.1, side=3, z=0.02)


@pytest.mark.parametrize(
    "build",
    [scenes.busy, dressed_limb, rigged_flesh, teleport, followed_with_subframes, tangled_and_sewn, on_a_frozen_part],
)
def test_an_extended_range_gives_the_bytes_of_an_unbroken_bake(build):
    build()
    assert [scenes.bake(frames).frames_solved for frames in (1, 4, 7)] == [1, 3, 3]
    report, resumed = scenes.bake(12), scenes.caches()
    unbroken = scenes.bake(restart=True)
    assert (report.frames_solved, unbroken.frames_solved) == (5, 12)
    assert scenes.caches() == resumed
    assert (report.warnings, report.events) == (unbroken.warnings, unbroken.events)


def test_a_shorter_or_unchanged_range_solves_nothing():
    scenes.busy()
    scenes.bake()
    assert [scenes.bake(frames).frames_solved for frames in (12, 8)] == [0, 0]
    shortened = scenes.caches()
    scenes.bake(restart=True)
    assert scenes.caches() == shortened


def test_after_an_edit_only_the_frames_that_it_reaches_are_solved():
    _, ball = scenes.busy(30)
    scenes.bake()
    before = scenes.caches()
    scenes.key(ball, "location", {25: 0.2}, index=1)
    report, edited = scenes.bake(), scenes.caches()
    assert 6 <= report.frames_solved <= 10  # A key bends its curve from two keys before, and the solver looks ahead.
    scenes.bake(restart=True)
    assert before != edited == scenes.caches()


@pytest.mark.parametrize(
    "edit",
    [
        lambda sheet: setattr(sheet.supple.cloth, "bend", 1e-4),
        lambda sheet: setattr(sheet.data.vertices[3].co, "y", 1e-7),
        lambda _: setattr(bpy.context.scene, "frame_start", 0),
        lambda _: setattr(bpy.context.scene.supple, "subframes", 1),
        lambda _: bpy.data.objects.remove(bpy.data.objects["Floor"]),
    ],
)
def test_an_edit_of_the_whole_shot_starts_over(edit):
    sheet, _ = scenes.busy(4)
    scenes.bake()
    edit(sheet)
    report = scenes.bake()
    assert report.frames_solved == report.frames


def test_a_stopped_bake_goes_on_and_never_costs_the_last_take(scene):
    sheet, _ = scenes.busy()
    scenes.bake()
    take = scenes.cache_path(sheet).parent
    kept = scenes.snapshot(take)
    sheet.supple.cloth.bend, scene.frame_end = 1e-4, limits.MOST_FRAMES
    bake = baking.Bake(scene)
    scenes.until(lambda: bake.poll() or max(checkpoints.indices(bake.folder), default=0) > 0)
    bake.stop()
    assert scenes.snapshot(take) == kept
    assert scenes.bake(checkpoints.indices(bake.folder)[-1] + 4).frames_solved == 3
    resumed = scenes.caches()
    scenes.bake(restart=True)
    assert scenes.caches() == resumed


def test_another_instruction_set_resumes_and_says_so(monkeypatch):
    sheet, _ = scenes.busy()
    monkeypatch.setenv("SUPPLE_INSTRUCTION_SET", "baseline")
    scenes.bake(6)
    early = scenes.motion(sheet)
    monkeypatch.delenv("SUPPLE_INSTRUCTION_SET")
    report = scenes.bake(12)
    if report.instruction_set == "baseline":
        pytest.skip("this processor runs one instruction set")
    assert report.frames_solved == 6
    assert "resumed after frame 6 from a checkpoint of another machine or build" in report.warnings[0]
    np.testing.assert_array_equal(scenes.motion(sheet)[:6], early)


def newer(data):
    heading, _, state = data.partition(b"\n")
    return json.dumps({**json.loads(heading), "version": 2}).encode() + b"\n" + state


@pytest.mark.parametrize(("spoil", "message"), [(lambda data: data[:-9], "damaged"), (newer, "has format 2")])
def test_a_checkpoint_that_cannot_be_read_costs_only_its_frames(spoil, message):
    sheet, _ = scenes.busy(6)
    scenes.bake()
    whole, last = scenes.caches(), scenes.cache_path(sheet).parent / "checkpoints" / "5.state"
    last.write_bytes(spoil(last.read_bytes()))
    report = scenes.bake()
    assert (report.frames_solved, scenes.caches()) == (1, whole)
    assert message in report.warnings[0]


def test_a_bake_mends_a_damaged_cache_from_the_frame_before_the_damage(scene):
    sheet, _ = scenes.busy()
    scenes.bake()
    whole, data = scenes.caches(), bytearray(scenes.cache_path(sheet).read_bytes())
    data[32 + 12 * 64 * (2 + 8)] ^= 1
    scenes.cache_path(sheet).write_bytes(data)
    assert (scenes.bake().frames_solved, scenes.caches(), supple.verify(scene)) == (4, whole, [])
