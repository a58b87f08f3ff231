"""Dressed characters, sewing, pinches and tangled starts, with default settings, judged by the independent audit."""

import bpy
import pytest

from tests.addon import scenes
from tests.characters import assets, catalogue, choreography, judge, playback, sweep

pytestmark = pytest.mark.slow

# The share of each scene's vertices that is baked here. Third-party garments keep all of theirs.
SCALES = {
    "pillow": 0.15,
    "dress": 1,  # K5
    "tangled_dress": 1,  # C1a
    "t_shirt": 1,  # C1b
    "suit": 1,
    "tights": 1,
    "walk_skirt": 0.3,  # C2
    "walk_shirt": 0.3,  # C3b
    "walk": 0.3,
    "walk_4x": 0.3,
    "cape": 0.3,
    "capsules": 0.3,  # C3a
    "long": 0.15,
}
# The benchmark bakes the whole of the dress, which takes minutes.
FRAMES = {"dress": 16, "tangled_dress": 8}


def build(name, folder, scale):
    try:
        return catalogue.build(name, folder, scale, FRAMES.get(name))
    except assets.MissingAssetError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("name", SCALES)
def test_a_scene_passes_the_audit_and_resumes_alike(name, tmp_path):
    recording = playback.bake(build(name, tmp_path, SCALES[name]), tmp_path / "shot.blend").recording
    verdict = judge.judge(recording)
    scenes.assert_resumes_alike()
    faults = verdict.faults + catalogue.unmet(name, recording, verdict)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("seed", range(6))
def test_a_rough_shot_passes_the_audit(seed, tmp_path):
    faults = sweep.try_seed(seed, tmp_path).faults
    assert not faults, "\n".join(faults)


def test_the_long_shot_is_as_hard_as_it_claims(tmp_path):
    outfit = build("long", tmp_path, 1)
    assert sum(len(garment.object.data.vertices) for garment in outfit.garments) >= 20_000
    assert all(garment.object.override_library for garment in outfit.garments)
    assert (bpy.context.scene.frame_start, bpy.context.scene.frame_end) == (1001, 1300)
    body, chair = playback.play(outfit.colliders, choreography.SEATED[::33])
    assert abs(body - body[0]).max() == 0
    front = chair[0, :, 1].min()
    seat = chair[0, chair[0, :, 1] == front, 2].max()
    assert seat - body[0, body[0, :, 1] > front + 0.08, 2].min() == pytest.approx(0.02, abs=0.001)
