"""A plain `pip install` in a fresh environment is all that `supple demo` needs."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.acceptance.conftest import packages, run  # noqa: F401 - Fixtures

ROOT = Path(__file__).parents[2]


@pytest.fixture
def install_and_run_demo(run, tmp_path):  # noqa: F811
    def install_and_run_demo(python, *requirement, **variables):
        environment = tmp_path / "environment"
        outside = ["env", f"--chdir={tmp_path}"]
        run(python, "-m", "venv", environment)
        run(*outside, environment / "bin/pip", "install", "--no-compile", *requirement, **variables)
        run(*outside, "PATH=", environment / "bin/supple", "demo")
        shutil.rmtree(environment)  # A gigabyte, and pytest keeps its last few runs
        return tmp_path / "supple-demo"

    return install_and_run_demo


def assert_is_the_demo(folder):
    assert (folder / "demo.png").stat().st_size > 100_000
    assert len(list(folder.rglob("*.pc2"))) >= 2  # The blanket and the octopus


@pytest.mark.parametrize(("tag", "environment"), [("cp311", ".venv"), ("cp313", ".venv-5.2")])
def test_the_wheel_runs_the_demo(install_and_run_demo, packages, tag, environment):  # noqa: F811
    (wheel,) = packages.glob(f"*-{tag}-*.whl")
    assert_is_the_demo(install_and_run_demo(ROOT / environment / "bin/python", wheel))


def test_the_last_commit_installs_from_a_git_url_and_runs_the_demo(install_and_run_demo, tmp_path):
    # Built as deep in pip's clone as the checkout's own build is, the core comes from ccache.
    cached = {"SKBUILD_BUILD_DIR": "build/pip", "CCACHE_BASEDIR": tmp_path, "TMPDIR": tmp_path}
    cached |= {"CXX": "c++", "CMAKE_CXX_COMPILER_LAUNCHER": "ccache"} if shutil.which("ccache") else {}
    assert_is_the_demo(install_and_run_demo(sys.executable, f"git+{ROOT.as_uri()}", **cached))
