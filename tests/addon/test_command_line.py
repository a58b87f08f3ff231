"""The `supple` command. It runs in this process, except where the process itself is under test."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
import pytest

from supple.cli import main
from supple.takes.cache import playable_frames

from . import scenes

COMMAND = [sys.executable, "-m", "supple"]


@pytest.fixture
def supple(capfd):
    """Run a command and insist on its exit status. Returns what it printed."""

    def run(*words, status=0):
        capfd.readouterr()
        found = main([str(word) for word in words])
        output = capfd.readouterr()
        assert found == status, output.err
        return output

    return run


def drop_in(path, frame=6):
    scenes.load(path)
    return scenes.drop("Sheet", frame)


def test_bake_saves_the_file_once_and_ends_with_its_report(blend, supple):
    done = subprocess.run([*COMMAND, "bake", blend, "--json", "--restart"], capture_output=True, text=True, check=True)
    report = json.loads(done.stdout.splitlines()[-1])
    assert (report["frames"], report["frames_solved"], report["warnings"]) == (6, 6, [])
    assert report["solve_seconds"] > 0
    assert "Frame 6 of 6" in done.stderr
    assert blend.with_suffix(".blend1").exists()
    first, saved = drop_in(blend), blend.read_bytes()

    supple("bake", blend, "--set", "Sheet.cloth.density=0.01", "--threads", 1)

    assert blend.read_bytes() == saved
    assert 0 < drop_in(blend) < first


def test_settings_from_the_command_line_stay_out_of_the_original(blend, supple):
    settings = ["--set", "Sheet.contact.thickness=0.01", "--set", "Sheet.contact.friction=0.5"]
    supple("bake", blend, "--frames", "-3..4", "--cache-dir", blend.parent / "elsewhere", *settings)
    scene = scenes.load(blend)
    assert scenes.cache_path("Sheet").is_relative_to(blend.parent / "elsewhere")
    assert playable_frames(scenes.cache_path("Sheet")) == 8
    assert scenes.drop("Sheet", -3) == 0 < scenes.drop("Sheet", -2)
    contact = bpy.data.objects["Sheet"].supple.contact
    assert (scene.supple.use_frame_range, scene.supple.cache_directory) == (False, "//supple_cache")
    assert not contact.is_property_set("thickness")
    assert contact.friction == pytest.approx(0.3)


def test_save_as_leaves_the_original_and_its_take_alone(blend, supple):
    supple("bake", blend)
    first, saved, copy = drop_in(blend), blend.read_bytes(), blend.parent / "new folder" / "vacuum.blend"
    supple("bake", blend, "--save-as", copy, "--set", "scene.air_density=0")
    assert drop_in(copy) > first
    assert scenes.cache_path("Sheet").is_relative_to(copy.parent)
    assert bpy.context.scene.supple.air_density == 0
    assert (drop_in(blend), blend.read_bytes()) == (first, saved)


def test_set_takes_any_name_and_any_kind_of_value(blend, supple):
    scenes.cloth("a.cloth=b.001", z=1)
    scenes.save(blend)
    words = ["a.cloth=b.001.state=off", "Sheet.triangulate=true", "Sheet.cloth.model=NEO_HOOKEAN", "scene.quality=FINE"]
    report = json.loads(supple("bake", blend, "--json", *(f"--set={word}" for word in words)).out.splitlines()[-1])
    assert (list(report["elements"]), report["steps"]) == (["Sheet"], 50)


def test_set_reaches_links_and_lists(blend, supple):
    sheet, floor = bpy.data.objects["Sheet"], scenes.floor(-0.01)
    sheet.data.materials.append(bpy.data.materials.new("Silk"))
    sheet.supple.fabrics.add()
    floor.supple.contact.allow_object_intersection = True
    scenes.save(blend)
    silk = ("--set", "Sheet.fabrics[0].material=Silk")
    assert 'no object "Flor"' in supple("bake", blend, *silk, "--set", "Sheet.attach_to=Flor", status=2).err
    supple("bake", blend, *silk, "--set", "Sheet.attach_to=Floor")
    assert abs(drop_in(blend)) < 1e-3
    assert bpy.data.objects["Sheet"].supple.attach_to is None


def test_an_object_that_set_turns_to_cloth_plays_its_bake(blend, supple):
    bpy.data.objects["Sheet"].supple.kind = "NONE"
    supple("bake", scenes.save(blend), "--set", "Sheet.kind=CLOTH")
    assert drop_in(blend) > 0.1


def test_a_set_that_changes_what_is_played_is_saved_into_a_file_that_was_baked(blend, supple):
    scenes.cloth("Cape", z=1)
    supple("bake", scenes.save(blend))
    supple("bake", blend, "--set", "Sheet.triangulate=true")
    assert scenes.played_without_supple(blend, "Sheet", 6)[1] == 50
    supple("bake", blend, "--set", "Cape.state=OFF")
    scenes.load(blend)
    assert all(Path(file).exists() for file in bpy.utils.blend_paths(absolute=True) if file.endswith(".pc2"))
    assert bpy.data.objects["Cape"].supple.state == "OFF"


def test_a_rig_that_was_added_to_a_baked_file_is_saved_above_the_simulation(blend, supple):
    scenes.bake()
    bpy.data.objects["Sheet"].modifiers.new("Hook", "HOOK")
    supple("bake", scenes.save(blend))
    scenes.load(blend)
    assert bpy.data.objects["Sheet"].modifiers.keys() == ["Hook", "Supple"]


def test_a_modifier_that_was_dragged_between_supples_own_still_plays_in_the_saved_file(blend, supple):
    sheet = bpy.data.objects["Sheet"]
    sheet.supple.triangulate = True
    scenes.bake()
    sheet.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    sheet.modifiers.move(3, 2)
    supple("bake", scenes.save(blend))
    assert drop_in(blend) > 0.1
    saved = blend.read_bytes()
    supple("bake", blend)
    assert blend.read_bytes() == saved


def test_dashes_and_spaces_in_paths_and_a_repeated_negative_range(blend, supple, monkeypatch):
    monkeypatch.chdir(blend.parent)
    blend.rename("-a shot.blend")
    supple("export", "./-a shot.blend", "./-a job", "--frames", "1..2", "--frames", "-1..6")
    assert json.loads(supple("solve", "--json", "--", "-a job").out.splitlines()[-1])["frames"] == 8
    supple("attach", "--save-as=-b.blend", "--", "-a shot.blend", "-a job")
    assert drop_in(blend.with_name("-b.blend"), 1) > 0.01


def test_scene_chooses_the_scene(blend, supple):
    other = bpy.data.scenes.new("Short")
    other.collection.objects.link(bpy.data.objects["Sheet"].copy())
    other.frame_end = 3
    scenes.save(blend)
    assert "Baked 3 frames" in supple("bake", blend, "--scene", "Short").err
    assert drop_in(blend) == 0


def test_python_drivers_run_only_when_trusted(blend, supple):
    bpy.data.objects["Sheet"].driver_add("location", 0).driver.expression = "__import__('math').sqrt(frame)"
    scenes.save(blend)
    assert "--trust-scripts" in supple("bake", blend, status=2).err
    supple("bake", blend, "--trust-scripts")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "Sheet.cloth.youngs_modulus=0"], "Make it above 0"),
        (["--set", "Sheet.cloth.bend=soft"], "Make it at least 0"),
        (["--set", "Sheet.cloth.bent=1"], "with one of model, "),
        (["--set", "Shirt.cloth.bend=1"], "no such object"),
        (["--set", "Sheet.kind=LAVA"], "one of NONE, CLOTH"),
        (["--frames", "9..3"], "not a range"),
        (["--frames", "1..99999999999"], "at most 1048574"),
        (["--threads", "-1"], "whole number"),
        (["--scene", "Gone"], 'Choose one of "Scene"'),
        (["--cache-dir", "shot.blend/cache"], "Cannot write to"),
        (["--save-as", "shot.blend/copy.blend"], "Cannot write to"),
        (["--unheard-of"], "unrecognized"),
    ],
)
def test_bad_usage_exits_with_2_and_changes_nothing(blend, supple, monkeypatch, words, message):
    monkeypatch.chdir(blend.parent)
    files = scenes.snapshot(blend.parent)
    assert message in supple("bake", blend, *words, status=2).err
    assert scenes.snapshot(blend.parent) == files


def test_a_missing_or_foreign_file_exits_with_2(supple, tmp_path):
    assert "There is no file" in supple("bake", tmp_path / "gone.blend", status=2).err
    (tmp_path / "text.blend").write_text("Not a scene")
    assert "Cannot open" in supple("bake", tmp_path / "text.blend", status=2).err
    assert "Export the shot again" in supple("solve", tmp_path, status=2).err


def test_a_failed_bake_exits_with_1(blend, supple, monkeypatch):
    monkeypatch.setenv("SUPPLE_INSTRUCTION_SET", "abacus")
    assert "cannot be loaded" in supple("bake", blend, status=1).err


def test_a_file_from_another_series_is_never_rewritten(blend, supple):
    scenes.save(blend, compress=False)
    data, series = blend.read_bytes(), "{}{:02}".format(*bpy.app.version).encode()
    older = data.replace(series, str(int(series) - 1).encode(), 1)  # The first is in the header.
    blend.write_bytes(older)
    assert "--save-as" in supple("bake", blend, status=2).err
    supple("bake", blend, "--save-as", blend.with_name("copy.blend"))
    assert blend.read_bytes() == older


_SOLVE_WITHOUT_BLENDER = """
import sys
sys.modules["bpy"] = None
from supple.cli import main
print([main(["solve", sys.argv[1], "--threads", "1"]), main(["bake", "any.blend"])])
"""


def test_export_solve_and_attach_equal_a_bake(blend, supple, tmp_path_factory):
    saved, folder = blend.read_bytes(), tmp_path_factory.mktemp("node") / "a shot"
    supple("export", blend, folder)
    assert blend.read_bytes() == saved
    assert "supple solve" in supple("attach", blend, folder, status=2).err
    assert scenes.python(_SOLVE_WITHOUT_BLENDER, folder) == [0, 2]
    supple("attach", blend, folder)
    shutil.rmtree(folder)
    scenes.load(blend)
    attached = scenes.motion("Sheet")
    scenes.bake(restart=True)
    assert scenes.drop("Sheet") > 0.1
    np.testing.assert_array_equal(scenes.motion("Sheet"), attached)


def test_attach_warns_of_cloth_that_was_not_solved(blend, supple):
    supple("export", blend, blend.parent / "job")
    supple("solve", blend.parent / "job")
    scenes.cloth("Cape", z=1)
    assert '"Cape" was not simulated' in supple("attach", scenes.save(blend), blend.parent / "job").err
    assert drop_in(blend) > 0.1


def flip_a_face(_folder):
    bpy.data.objects["Sheet"].data.polygons[0].flip()


def damage_the_cache(folder):
    next(folder.rglob("*.pc2")).write_bytes(b"POINTCACHE2")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: bpy.data.objects["Sheet"].data.vertices.add(1), '"Sheet" has 37 vertices, but its cache has 36'),
        (flip_a_face, '"Sheet" has other faces'),
        (lambda _: setattr(bpy.data.objects["Sheet"], "name", "Cape"), "simulates no such object"),
        (damage_the_cache, "missing or damaged"),
        (lambda folder: main(["export", bpy.data.filepath, str(folder), "--frames", "1..2"]), "changed after"),
    ],
)
def test_attach_refuses_what_does_not_fit(blend, supple, change, message):
    folder = blend.parent / "shot"
    supple("export", blend, folder)
    supple("solve", folder)
    change(folder)
    scenes.save(blend)
    files = scenes.snapshot(blend.parent)
    assert message in supple("attach", blend, folder, status=2).err
    assert scenes.snapshot(blend.parent) == files


def test_a_refused_export_keeps_the_earlier_one(blend, supple):
    supple("export", blend, blend.parent / "shot")
    scenes.grow_at(scenes.floor(-5), 4)
    files = scenes.snapshot(scenes.save(blend).parent)
    for name in ("shot", "new"):
        assert "frame 4" in supple("export", blend, blend.parent / name, status=2).err
    assert scenes.snapshot(blend.parent) == files


@contextmanager
def endless_bake(blend, *words):
    """A bake in a process of its own, once it has finished some frames. Gives the process and its cache."""
    words = [*COMMAND, *(words or ("bake", blend, "--frames", "1..100000"))]
    with subprocess.Popen(
        words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            cache = scenes.until(lambda: next(blend.parent.rglob("*.pc2"), None) or process.poll())
            assert process.poll() is None, process.communicate()[1]
            scenes.until(lambda: playable_frames(cache) > 3)
            yield process, cache
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_the_bake_and_keeps_its_frames(blend, number, status):
    saved = blend.read_bytes()
    with endless_bake(blend) as (process, cache):
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=scenes.HUNG_SECONDS)[1]
    assert process.returncode == status
    assert playable_frames(cache) > 3
    assert blend.read_bytes() == saved


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_signal_to_the_whole_job_is_a_stop_and_not_a_failure(blend, supple):
    job = blend.parent / "job"
    supple("export", blend, job, "--frames", "1..1000")
    shot = json.loads((job / "shot.json").read_text())
    (job / "shot.json").write_text(json.dumps({**shot, "steps_per_second": 24_000}))  # Slow, yet quick to export
    with endless_bake(blend, "solve", job) as (process, cache):
        os.killpg(process.pid, signal.SIGTERM)  # As `timeout` and Slurm do
        assert "Stopped" in process.communicate(timeout=scenes.HUNG_SECONDS)[1]
    assert process.returncode == 143
    assert playable_frames(cache) > 3


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's process table")
def test_the_worker_and_the_lock_do_not_outlive_a_crash(blend, supple):
    def is_alive(pid):
        try:
            return bool(Path(f"/proc/{pid}/cmdline").read_bytes())  # A zombie has none.
        except OSError:
            return False

    with endless_bake(blend) as (process, _):
        (worker,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        assert is_alive(worker)
    scenes.until(lambda: not is_alive(worker))
    supple("bake", blend)
    assert len(list(blend.parent.rglob("*.pc2"))) == 1
