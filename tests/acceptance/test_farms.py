"""From `supple submit` to pictures: here, under Open Job Description's runner, and on a real Slurm."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
import pytest

import supple
from supple.cli import main
from supple.farm import jobs
from supple.takes import checkpoints
from tests.addon import scenes

pytestmark = pytest.mark.slow

SHOTS = 40 if os.environ.get("SUPPLE_SOAK") else 3
SUPPLE = (sys.executable, "-m", "supple")
WITH_OPENJD = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
AWKWARD = """a $(shot) "#1" 'of' 100%j {{x}}; 布"""


def save_shot(path, frames=4, side=6):
    scene = scenes.reset()
    scene.frame_end, scene.frame_start = 1000 + frames, 1001
    scenes.hanging(side=side).supple.pin_strength = 0
    scenes.ready_to_render(24)
    return scenes.save(path)


def pictures(out):
    return {job.title: sorted((out / job.name / "frames").glob("*.png")) for job in jobs.read(out)}


def kill_a_bake(project):
    """The first that has a checkpoint, and its worker. Returns the folder that it was writing."""
    folder = scenes.until(lambda: next(filter(checkpoints.indices, project.glob("*/*/*/*.unfinished-*")), None))
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.fsencode(folder / "shot") in (process / "cmdline").read_bytes().split(b"\0"):
                parent = (process / "stat").read_text().rpartition(")")[2].split()[1]
                for pid in (parent, process.name):
                    os.kill(int(pid), signal.SIGKILL)
                return folder
    raise LookupError("the bake ended before it could be killed")


@pytest.mark.parametrize("farm", ["openjd", "slurm"])
def test_two_shots_and_a_sweep_are_rendered_though_a_bake_is_killed(run, tmp_path, farm):
    if farm == "slurm" and os.geteuid():
        pytest.skip("Slurm's daemons need root")
    project, out = tmp_path / AWKWARD, tmp_path / f"jobs for {AWKWARD}"
    shots = [save_shot(project / "long.blend", frames=6, side=60), save_shot(project / f"{AWKWARD}.blend")]
    saved = [shot.read_bytes() for shot in shots]
    command = [
        *SUPPLE,
        "submit",
        *shots,
        "--vary",
        "Sheet.pin_strength=0,1",
        "--farm",
        farm,
        "--out",
        out,
        "--chunk",
        "4",
    ]
    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_a_bake, project)
        output = run(*["scripts/slurm"] * (farm == "slurm"), *command, "--wait", "--jobs", "2", PATH=WITH_OPENJD)

    assert "4 of 4 jobs finished" in output
    assert not killed.result().exists()
    rendered = list(pictures(out).values())
    assert [len(each) for each in rendered] == [6, 6, 4, 4]
    assert rendered[0][0].name == "1001.png"
    first, last = (
        [np.array(bpy.data.images.load(str(each[at]), check_existing=False).pixels)[3::4] for each in rendered[:2]]
        for at in (0, -1)
    )
    assert (np.array_equal(*first), np.array_equal(*last)) == (True, False)
    assert [shot.read_bytes() for shot in shots] == saved
    scene = scenes.load(shots[0])
    assert sorted(supple.take_names(scene)) == ["Sheet.pin_strength=0", "Sheet.pin_strength=1"]
    scene.supple.take = "Sheet.pin_strength=1"
    assert (supple.restore_settings(scene), supple.verify(scene)) == ([], [])


def test_a_cache_that_is_deleted_after_verify_fails_its_render_on_a_plain_blender(run, tmp_path, pytestconfig):
    shot, out = save_shot(tmp_path / "shot.blend"), tmp_path / "jobs"
    plain = {"BLENDER_USER_RESOURCES": tmp_path / "resources"}
    options = ["--out", str(out), "--blender", str(pytestconfig.rootpath / "scripts/blender"), "--dry-run"]
    assert main(["submit", str(shot), *options]) == 0
    (script,) = out.glob("*/task.py")
    for step in ("bake", "verify", "render"):
        run(sys.executable, "-I", "-S", script, step, "0", **plain)
    assert main(["summary", str(out)]) == 0
    (cache,) = tmp_path.rglob("*.pc2")
    by_hand = ["scripts/blender", "-b", shot, "--python-exit-code", "1", "--python", cache.with_name("check.py")]
    by_hand += ["-o", tmp_path / "by hand" / "frame", "-f", "1002"]
    run(*by_hand, **plain)
    rendered = list(tmp_path.rglob("*.png"))
    assert len(rendered) == 5

    for path in (cache, *rendered):
        path.unlink()

    assert 'Missing: "Sheet" has no cache' in run(sys.executable, script, "render", "0", status=1, **plain)
    assert cache.name in run(*by_hand, status=1, **plain)
    assert not any(tmp_path.rglob("*.png"))
    assert main(["summary", str(out)]) == 1
    assert cache.name in (out / "summary.txt").read_text()


def test_one_broken_shot_stops_no_other_and_the_summary_names_it(run, tmp_path):
    shots = [save_shot(tmp_path / f"shot {number}.blend", frames=3) for number in range(SHOTS)]
    scenes.load(shots[1])
    scenes.grow_at(scenes.floor(-5), 1003)
    scenes.save(shots[1])
    (no_scene := tmp_path / "text.blend").write_text("Not a scene")

    run(*SUPPLE, "submit", *shots, no_scene, "--out", tmp_path / "jobs", "--jobs", "2", status=1)

    heading, broken, unread = (tmp_path / "jobs" / "summary.txt").read_text().splitlines()
    assert heading.startswith(f"{SHOTS - 1} of {SHOTS + 1} jobs finished")
    assert broken.startswith(f'"{shots[1]}" failed in bake. Error: "Floor" has 8 vertices on frame 1003')
    assert unread.startswith(f'"{no_scene}" was not submitted. Cannot open')
    assert [len(each) for each in pictures(tmp_path / "jobs").values()] == [3, 0, *[3] * (SHOTS - 2), 0]
    assert supple.verify(scenes.load(shots[0])) == []


def test_an_installed_extension_submits_too(blender, tmp_path):
    shot = save_shot(tmp_path / "shot.blend", frames=2)
    output = blender("-b", shot, "-c", "supple", "submit", "--out", tmp_path / "jobs", "--frames", "1001..1002")
    assert "1 of 1 jobs finished" in output
    assert len(list(tmp_path.rglob("*.png"))) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--vary", "Sheet.cloth.bend"], "write NAME.PARAMETER=A,B"),
        (["--vary", "Sheet.cloth.bend=1,,2"], "write NAME.PARAMETER=A,B"),
        (["--vary", "Shirt.cloth.bend=1,2"], "no such object"),
        (["--vary", "Sheet.cloth.bend=1e-6,soft"], "Make it at least 0"),
        (["--blender", "no-such-program"], "no such program"),
        (["--frames", "-9..-1"], "no baked frame to render"),
        (["--chunk", "0"], "above 0"),
    ],
)
def test_a_bad_submission_exits_with_2_and_writes_nothing(tmp_path, capfd, words, message):
    shot = save_shot(tmp_path / "shot.blend")
    assert main(["submit", str(shot), "--out", str(tmp_path / "jobs"), *words]) == 2
    assert message in capfd.readouterr().err
    assert list(tmp_path.iterdir()) == [shot]
