"""The audit of tests/characters, on made-up shots whose answer is known. Nothing is baked."""

from dataclasses import replace

import numpy as np
import pytest

import meshes
from meshes import Mesh
from tests.characters import demands, judge
from tests.characters.geometry import joined, may_touch
from tests.characters.recording import Cloth, Recording, Track

pytestmark = pytest.mark.slow

RADIUS = 0.05


def triangles(mesh):
    return mesh.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def collider(*poses):
    return Track("Body", triangles(poses[0]), np.array([pose.points for pose in poses]), poses[0].points)


def cloth(*poses, start=None, **more):
    """Its rest shape is its first pose."""
    points = np.array([pose.points for pose in poses])
    return Cloth("Cloth", triangles(poses[0]), points, (start or poses[0]).points, points[0], points, **more)


def audit(garments, colliders=(), events=()):
    return judge.judge(Recording(range(1, len(garments[0].poses) + 1), garments, colliders, events))


def event(kind, place=(0, 0, 0), frame=1):
    return {"part": "Cloth", "kind": kind, "frame": frame, "amount": 1, "place": place}


def sheet(z=0.0, size=0.2):
    return meshes.sheet(size, 21).turned("z", 7).moved(0.001, 0.002, z)


def balls(gap):
    ball = meshes.ball(RADIUS, 8)
    return [ball.moved(0, 0, side * (RADIUS + gap / 2)) for side in (1, -1)]


def box(size, z):
    return meshes.blocks([(0, 0, 0)], 1).moved(-0.5, -0.5, -0.5).scaled(size, size, size).moved(0, 0, z)


def as_soup(mesh):
    return Mesh(mesh.points[mesh.quads.ravel()], np.arange(mesh.quads.size).reshape(-1, 4))


def partly_flipped(mesh):
    return Mesh(mesh.points, np.where(np.arange(len(mesh.quads))[:, None] % 3 == 0, mesh.quads, mesh.quads[:, ::-1]))


def holed(mesh):
    return Mesh(mesh.points, np.delete(mesh.quads, np.s_[::61], axis=0))


FAULTY = [lambda mesh: mesh, as_soup, partly_flipped, holed, lambda mesh: Mesh(mesh.points, mesh.quads[:, ::-1])]
faulty = pytest.mark.parametrize("spoil", FAULTY, ids=["clean", "soup", "flipped", "holed", "inside out"])


def test_sifting_boxes_drops_none_that_touch():
    random = np.random.default_rng(0)
    these, others = (random.uniform(-size, size, (count, 3)) for size, count in ((2, 4000), (1, 40)))
    these, others = ((low, low + random.uniform(0, 0.3, low.shape)) for low in (these, others))
    touching = ((these[0][:, None] <= others[1]) & (others[0] <= these[1][:, None])).all(axis=2).any(axis=1)
    kept = may_touch(these, others)
    assert kept[touching].all()
    assert 0 < touching.sum() <= kept.sum() < 2 * touching.sum()


def test_cloth_that_touches_nothing_passes():
    verdict = audit([cloth(sheet())], [collider(ball) for ball in balls(0.01)])
    assert (verdict.failed, verdict.excused, verdict.given_crossings) == ({}, {}, 0)


@faulty
def test_a_crossing_where_a_collider_overlaps_itself_is_a_pinch(spoil):
    verdict = audit([cloth(sheet(0.002))], [collider(spoil(joined(balls(-0.02))))])
    assert (set(verdict.failed), set(verdict.excused)) == (set(), {judge.AT_A_PINCH})


@faulty
def test_a_crossing_with_a_lone_collider_fails(spoil):
    verdict = audit([cloth(sheet(0.01))], [collider(spoil(meshes.ball(RADIUS, 8)))])
    (finding,) = verdict.failed[judge.COLLIDER_CROSSING]
    assert np.linalg.norm(finding.place) == pytest.approx(RADIUS, rel=0.02)


@pytest.mark.parametrize(("gap", "is_pinch"), [(0.0015, True), (0.003, False)])
def test_a_gap_is_a_pinch_only_within_the_thickness(gap, is_pinch):
    verdict = audit([cloth(sheet(0.004))], [collider(ball) for ball in balls(gap)])
    assert (judge.AT_A_PINCH in verdict.excused, judge.COLLIDER_CROSSING in verdict.failed) == (is_pinch, not is_pinch)


@pytest.mark.parametrize(("height", "is_pinch"), [(0.018, True), (0.022, False)])
def test_a_pinch_reaches_two_centimetres(height, is_pinch):
    """A post stands in a floor of two triangles, and the cloth cuts the post."""
    verdict = audit([cloth(sheet(height))], [collider(box(0.1, 0.04)), collider(meshes.sheet(6, 2))])
    assert set(verdict.failed) == (set() if is_pinch else {judge.COLLIDER_CROSSING})


def test_a_buried_surface_is_a_pinch_far_from_where_it_enters():
    upright = meshes.sheet(0.03, 4).turned("x", 80).moved(0.001, 0.002, 0)
    assert audit([cloth(upright)], [collider(box(0.3, 0.14)), collider(box(1, -0.5))]).failed == {}


def test_lying_under_an_open_surface_is_no_overlap():
    verdict = audit(
        [cloth(sheet(0.045))], [collider(meshes.ball(RADIUS, 8)), collider(meshes.sheet(6, 2).moved(0, 0, 0.06))]
    )
    assert set(verdict.failed) == {judge.COLLIDER_CROSSING}


def test_a_crossing_may_outlast_its_pinch_by_less_than_five_frames():
    poses = [balls(-0.001), *[balls(0.003)] * 7]  # It opens on frame 2.
    verdict = audit([cloth(*[sheet(0.004)] * 8)], [collider(*side) for side in zip(*poses, strict=True)])
    assert [finding.frame for finding in verdict.failed[judge.COLLIDER_CROSSING]] == [7, 8]


@pytest.mark.parametrize(("pinned", "excused"), [(lambda x: abs(x) < 0.021, True), (lambda x: x > 0.079, False)])
def test_only_pins_that_are_in_the_collider_excuse_a_crossing(pinned, excused):
    mesh = meshes.sheet(0.2, 21)
    verdict = audit([cloth(mesh, pins=pinned(mesh.points[:, 0]))], [collider(meshes.ball(0.03, 4).moved(0, 0, 0.003))])
    assert (judge.AT_A_PIN in verdict.excused) == excused
    assert (judge.COLLIDER_CROSSING in verdict.failed) != excused


def test_a_pinch_does_not_excuse_cloth_through_cloth():
    garments = [cloth(sheet(size=0.02)), cloth(sheet(size=0.02).turned("x", 20))]
    assert set(audit(garments, [collider(ball) for ball in balls(-0.002)]).failed) == {judge.CLOTH_CROSSING}


def test_only_triangles_that_share_a_stitch_may_cross():
    square = meshes.sheet(0.01, 2)
    crossed = joined([square, square.scaled(0.5, 0.5, 1).turned("x", 60).moved(0.0005, 0.001, 0)])
    apart = joined([crossed, square.moved(1, 0, 0)])
    assert audit([cloth(crossed, stitches=np.array([[4, 0, 1, 0.5]]))]).failed == {}
    assert set(audit([cloth(apart, stitches=np.array([[4, 8, 9, 0.5]]))]).failed) == {judge.CLOTH_CROSSING}


@pytest.mark.parametrize(
    ("start", "place", "excused"),
    [(0.01, (RADIUS, 0, 0), True), (0.01, (0.3, 0, 0), False), (0.1, (RADIUS, 0, 0), False)],
    ids=["named", "named elsewhere", "started clear"],
)
def test_a_starting_tangle_must_be_real_and_named(start, place, excused):
    garment, ball = cloth(sheet(0.01), start=sheet(start)), collider(meshes.ball(RADIUS, 8))
    verdict = audit([garment], [ball], [event("STARTS_TANGLED", place)])
    assert set(verdict.failed) == (set() if excused else {judge.COLLIDER_CROSSING})


def test_tangles_are_counted_until_they_are_freed():
    verdict = audit([cloth(sheet(0.01), sheet(0.1))], [collider(*[meshes.ball(RADIUS, 8)] * 2)])
    assert (verdict.tangles, verdict.tangles_left) == ({(0, 1)}, {1: {(0, 1)}, 2: set()})


def test_stretch_needs_a_pinch_or_a_report():
    small = sheet(size=0.04)
    within, beyond = cloth(small, small.scaled(1.05, 1, 1)), cloth(small, small.scaled(1.06, 1, 1))
    assert audit([within]).failed == {}
    assert audit([beyond]).failed[judge.STRETCH][0].amount == pytest.approx(0.06)
    assert audit([beyond], events=[event("STRAIN_LIMIT_YIELDED", frame=2)]).failed == {}
    assert judge.STRETCH in audit([beyond], events=[event("STRAIN_LIMIT_YIELDED", frame=1)]).failed
    for x, fails in ((0, False), (0.2, True)):
        pinch = [collider(*[ball.moved(x, 0, 0)] * 2) for ball in balls(0.001)]
        assert (judge.STRETCH in audit([beyond], pinch).failed) == fails


def test_loose_pins_broken_numbers_and_stalls_fail():
    pinned = cloth(sheet(), pins=np.arange(21 * 21) == 0)
    assert set(audit([replace(pinned, poses=pinned.poses + 2e-4)]).failed) == {judge.PINS}
    assert set(audit([replace(pinned, poses=pinned.poses * np.nan)]).failed) == {judge.NOT_FINITE}
    assert set(audit([pinned], events=[event("STEP_INCOMPLETE")]).failed) == {judge.STALL}


def test_cloth_wholly_inside_a_body_is_found():
    def faults(z):
        recording = Recording(range(1, 2), [cloth(sheet(z, size=0.02))], [collider(meshes.ball(RADIUS, 8))])
        return list(demands.outside_the_body(0)(recording, judge.judge(recording)))

    assert faults(0) == ["441 vertices of Cloth are inside the body on frame 1"]
    assert faults(0.06) == []
