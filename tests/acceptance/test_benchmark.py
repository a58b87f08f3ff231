"""scripts/benchmark, at a size that tests its sums and says nothing about speed."""

import json
import math

import pytest

pytestmark = pytest.mark.slow


def test_the_benchmark_compares_both_solvers(run, tmp_path):
    results, kept = tmp_path / "results.json", tmp_path / "kept files"

    output = run("scripts/benchmark", "skirt", "twist", "--scale=0.05", "--frames=4", "--json", results, "--keep", kept)

    summary = json.loads(results.read_text())
    ratios = [
        shot["blender"]["wall_seconds_per_frame"] / shot["supple"]["wall_seconds_per_frame"]
        for shot in summary["shots"]
    ]
    assert summary["cloth_mean_ratio"] == pytest.approx(math.sqrt(ratios[0] * ratios[1]))
    assert f"over skirt, twist: {summary['cloth_mean_ratio']:.1f}x" in output
    for shot in summary["shots"]:
        assert shot["supple"]["frames"] == shot["blender"]["frames"] == 4
        assert shot["supple"]["vertices"] == shot["blender"]["vertices"]
        assert shot["supple"]["peak_memory_bytes"] > 0
        assert (kept / f"{shot['shot']}-supple.blend").is_file()
        assert (kept / f"{shot['shot']}-blender.blend").is_file()


def test_the_benchmark_names_the_shots_that_it_has(run):
    assert "choose from drape, twist" in run("scripts/benchmark", "curtain", status=2)
