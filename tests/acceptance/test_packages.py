"""What scripts/package writes works away from the checkout."""

import json
import re
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import bpy
import pytest

from audit import audit

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
EVERY_LINUX_HAS = {"libc", "libm", "libdl", "libpthread", "libgcc_s", "ld-linux-x86-64"}
ROCKY_8 = {"GLIBC": (2, 28), "GCC": (7, 0, 0)}  # Its newest symbol versions


@pytest.fixture(scope="module")
def unzipped(packages, tmp_path_factory):
    """The extension's folder."""
    folder = tmp_path_factory.mktemp("unzipped") / "supple"
    (extension,) = packages.glob("*.zip")
    shutil.unpack_archive(extension, folder)
    return folder


@pytest.fixture(scope="module")
def old_system(run, packages):
    """The folder that holds glibc 2.28, and a libstdc++ for it."""
    script = "source scripts/lib/common.sh; source scripts/lib/libraries.sh; CXX=${CXX:-c++} old_system"
    if not (folder := run("bash", "-c", script).strip()):
        pytest.skip("with no conda, the packages are made for this system's glibc")
    return Path(folder, "x86_64-conda-linux-gnu")


@pytest.fixture
def exported(run, save_drape, tmp_path):
    run(f"{sys.prefix}/bin/supple", "export", save_drape(last_frame=6), tmp_path / "exported")
    return tmp_path / "exported"


def test_the_zip_is_valid_and_serves_both_pythons(blender, packages):
    (extension,) = packages.glob("*.zip")
    blender("--command", "extension", "validate", extension)
    with zipfile.ZipFile(extension) as archive:
        names = archive.namelist()
        assert "Apache License" in archive.read("licences/oneTBB.txt").decode()
        assert "Mozilla Public License" in archive.read("licences/Eigen.txt").decode()
    assert {"__init__.py", "blender_manifest.toml", "LICENSE", "licences/pybind11.txt"} <= set(names)
    assert {name for name in names if ".so" in name} == {
        f"worker/lib/solver_{build}.cpython-{python}-x86_64-linux-gnu.so"
        for build in ("baseline", "avx2")
        for python in ("311", "313")
    }


def test_the_modules_hold_their_libraries_and_hide_them(run, unzipped):
    for module in unzipped.glob("worker/lib/*"):
        dynamic = run("readelf", "--dynamic", module, LC_ALL="C")
        assert {"libc"} <= set(re.findall(r"Shared library: \[(.+?)\.so", dynamic)) <= EVERY_LINUX_HAS
        assert "PATH)" not in dynamic
        shown = run("nm", "--dynamic", "--defined-only", "--just-symbols", module).split()
        assert shown == [f"PyInit_{module.name.partition('.')[0]}"]


def test_the_modules_need_nothing_newer_than_rocky_8_has(run, packages, unzipped, old_system):
    assert len(list(packages.glob("*-manylinux_2_28_x86_64.whl"))) == 2
    for module in unzipped.glob("worker/lib/*"):
        needed = re.findall(r" U (\S+)", run("nm", "--dynamic", module))
        assert needed
        for symbol in (symbol for symbol in needed if not symbol.startswith(("Py", "_Py"))):
            library, _, version = symbol.partition("@")[2].partition("_")
            assert library in ROCKY_8, symbol  # A symbol that the old glibc lacks is left with no version.
            assert tuple(map(int, version.split("."))) <= ROCKY_8[library], symbol


def test_the_zip_solves_on_glibc_2_28(run, unzipped, old_system, exported, tmp_path):
    python = (ROOT / ".venv-5.2/bin/python").resolve()
    if not (python.parents[1] / "conda-meta").is_dir():
        pytest.skip("only conda's Python is sure to run on so old a glibc")
    libraries = [old_system / "sysroot/lib64", old_system / "lib", python.parents[1] / "lib"]
    loader = [libraries[0] / "ld-linux-x86-64.so.2", "--library-path", ":".join(map(str, libraries)), python]
    old_python = tmp_path / "old-python"
    old_python.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, loader))} "$@"\n')
    old_python.chmod(0o755)
    path = f"{unzipped.parent}:{ROOT}/.venv-5.2/lib/python3.13/site-packages"

    output = run(old_python, Path(__file__).with_name("solve_with.py"), old_python, exported, PYTHONPATH=path)

    seen, report = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    assert (seen["libc"], report["frames"]) == ("glibc 2.28", 6)
    assert "no cloth model" in seen["refusal"]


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


def test_one_file_installs_and_a_solver_that_cannot_load_says_why(run, packages, tmp_path):
    """A fresh Blender, run from outside the checkout, with no display. Debian 13's system has no compiler."""

    def blender(*arguments, status=0):
        outside = ["env", f"--chdir={tmp_path}", "--unset=DISPLAY", "--unset=WAYLAND_DISPLAY"]
        resources = tmp_path / "resources"
        return run(*outside, ROOT / "scripts/blender", *arguments, status=status, BLENDER_USER_RESOURCES=resources)

    (extension,) = packages.glob("*.zip")
    blender("-c", "extension", "install-file", "-r", "user_default", "-e", extension)
    make_sheet = (
        "import bpy; bpy.ops.mesh.primitive_grid_add(x_subdivisions=19, y_subdivisions=19, location=(0, 0, 3));"
        "bpy.context.object.supple.kind = 'CLOTH'; bpy.context.scene.frame_end = 10;"
        f"bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'shot.blend')!r})"
    )
    blender("-b", "--python-exit-code", "1", "--python-expr", make_sheet)

    assert '"frames": 10' in blender("-b", "shot.blend", "-c", "supple", "bake", "--json")

    modules = list(tmp_path.glob("resources/extensions/user_default/supple/worker/lib/*"))
    for spoil, cause in ((lambda path: path.write_bytes(b"?"), "file too short"), (Path.unlink, "no baseline build")):
        for module in modules:
            spoil(module)
        # The command exists only while the add-on is enabled.
        output = blender("-b", "shot.blend", "-c", "supple", "bake", "--restart", status=1)
        assert re.search(f"The solver cannot be loaded: .*{cause}.* Install the build", output)
        assert "Traceback" not in output


def test_the_wheel_gives_the_checkouts_bytes_with_no_bpy_and_a_broken_tbb(run, packages, exported, tmp_path):
    (wheel,) = packages.glob("*-cp{}{}-*.whl".format(*sys.version_info))
    environment, libraries, twin = tmp_path / "environment", tmp_path / "libraries", tmp_path / "twin"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    run(sys.executable, "-m", "pip", "--python", environment, "install", "--no-compile", "--no-deps", wheel, "numpy")
    libraries.mkdir()
    (libraries / "libtbb.so.12").write_text("Loading this fails.")
    shutil.copytree(exported, twin)

    output = run(environment / "bin/supple", "solve", exported, "--json", LD_LIBRARY_PATH=libraries, PATH="")
    run(f"{sys.prefix}/bin/supple", "solve", twin)

    assert json.loads(output.splitlines()[-1])["frames"] == 6
    (ours,), (theirs,) = ({path.read_bytes() for path in each.rglob("Sheet*.pc2")} for each in (exported, twin))
    assert ours == theirs
