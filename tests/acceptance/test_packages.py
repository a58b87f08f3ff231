"""What scripts/package writes works away from the checkout."""

import json
import sys
import zipfile

import bpy
import pytest

from audit import audit

pytestmark = pytest.mark.slow


def test_the_zip_is_valid_and_serves_both_pythons(blender, packages):
    (extension,) = packages.glob("*.zip")
    blender("--command", "extension", "validate", extension)
    with zipfile.ZipFile(extension) as archive:
        names = archive.namelist()
        assert "Apache License" in archive.read("licences/oneTBB.txt").decode()
    assert {"__init__.py", "blender_manifest.toml", "LICENSE"} <= set(names)
    for python in ("311", "313"):
        assert sum(name.startswith(f"worker/lib/solver_baseline.cpython-{python}-") for name in names) == 1
    assert sum(name.startswith("worker/lib/libtbb-") for name in names) == 1


def test_blender_bakes_from_its_command_line(blender, save_drape):
    shot = save_drape(last_frame=16)

    output = blender(
        "--background", shot, "--command", "supple", "bake", "--json", "--save-as", shot.with_stem("baked")
    )

    (report,) = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    assert report["frames"] == 16
    bpy.ops.wm.open_mainfile(filepath=str(shot.with_stem("baked")))
    objects = bpy.data.objects
    played = audit([objects["Sheet"]], [objects["Sphere"], objects["Floor"]])
    assert played["frames_with_crossings"] == 0
    assert played["travel"]["Sheet"] > 0.2


def test_the_wheel_solves_with_no_bpy_and_another_tbb_on_the_library_path(run, packages, save_drape, tmp_path):
    (wheel,) = packages.glob("*-cp{}{}-*.whl".format(*sys.version_info))
    environment, exported, libraries = tmp_path / "environment", tmp_path / "exported", tmp_path / "libraries"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    run(sys.executable, "-m", "pip", "--python", environment, "install", "--no-compile", wheel)
    run(f"{sys.prefix}/bin/supple", "export", save_drape(last_frame=6), exported)
    libraries.mkdir()
    (libraries / "libtbb.so.12").write_text("Loading this fails.")

    output = run(environment / "bin/supple", "solve", exported, "--json", LD_LIBRARY_PATH=libraries)

    assert json.loads(output.splitlines()[-1])["frames"] == 6
