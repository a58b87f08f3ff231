"""The benchmark's shots, with fewer vertices, judged by the independent audit."""

from typing import NamedTuple

import pytest

import audit_check
import limits
import shots
import with_supple
from audit import audit_shot

SCALE = 0.15
ON_THE_FLOOR = (0.0, 0.01)


class Motion(NamedTuple):
    """A part that freezes or tunnels crosses nothing, so each shot also says where things must go."""

    lowest_z: tuple[float, float]  # m
    least_travel: float  # m, the mean over a part's vertices, for every part


MOTIONS = {
    "drape": Motion(ON_THE_FLOOR, 0.3),
    "twist": Motion((0.3, 0.53), 0.1),
    "stack": Motion(ON_THE_FLOOR, 0.15),
    "skirt": Motion((0.35, 0.46), 0.2),
    "pillow": Motion(ON_THE_FLOOR, 0.05),
    "flesh": Motion(ON_THE_FLOOR, 0.02),
}


def check_shot(name, folder):
    shot = with_supple.build(name, SCALE)
    bake = with_supple.bake(shot, folder / "shot.blend")
    audit = audit_shot(shot)
    assert limits.faults(shot, audit) == []
    (low, high), least_travel = MOTIONS[name]
    assert low < audit["lowest_z"] < high
    assert min(audit["travel"].values()) > least_travel
    return bake


def test_the_audit_finds_planted_faults(capsys):
    audit_check.main()
    assert '"failed": []' in capsys.readouterr().out


# The skirt has pins, an armature and deforming colliders, so it is the one that every version of bpy bakes.
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name == "skirt" else pytest.mark.slow) for name in shots.NAMES]
)
def test_a_shot_passes_the_audit(name, tmp_path):
    check_shot(name, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["skirt", "flesh"])
def test_the_baseline_instruction_set_passes_the_audit(name, tmp_path, monkeypatch):
    monkeypatch.setenv("SUPPLE_INSTRUCTION_SET", "baseline")
    assert check_shot(name, tmp_path)["instruction_set"] == "baseline"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["stack", "flesh"])
def test_one_thread_and_two_write_the_same_bytes(name, tmp_path):
    def digest(threads):
        shot = with_supple.build(name, scale=0.3, frames=16)  # Well past the first contacts
        bake = with_supple.bake(shot, tmp_path / f"{threads}.blend", threads)
        assert bake["threads"] == threads
        return bake["cache_digest"]

    assert digest(1) == digest(2)
