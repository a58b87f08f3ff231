"""A bake that is killed, or whose disk fills, at any moment. SUPPLE_SOAK=1 tries a hundred moments of each."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy
import numpy as np
import pytest

from supple.cli import main
from supple.takes import cache
from tests.addon import scenes

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and mounts")]

ROUNDS = 100 if os.environ.get("SUPPLE_SOAK") else 3
FRAMES = 40


@contextmanager
def baking(blend):
    """A bake in a process of its own, from the moment at which it holds its lock."""
    command = [sys.executable, "-m", "supple", "bake", blend]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            scenes.until(lambda: any(blend.parent.glob("*/*/*/*.lock")) or process.poll() is not None)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def caches(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*/*/*/main/*.pc2")}


class Rebake:
    """A project whose take is out of date, and the bytes that an unbroken bake of it gives."""

    def __init__(self, folder):
        scenes.reset().supple.preroll = 3
        sheet, _ = scenes.busy(FRAMES)
        self.source, self.done = scenes.save(folder / "source" / "shot.blend").parent, folder / "done"
        scenes.bake(FRAMES // 2)
        sheet.supple.cloth.bend, bpy.context.scene.frame_end = 1e-4, FRAMES
        bpy.data.objects["Blob"].supple.flesh.youngs_modulus *= 2
        scenes.save(self.source / "shot.blend")
        with baking(self.copy_to(self.done)) as process:
            began = time.monotonic()
            scenes.until(lambda: not any(self.done.glob("*/*/*/*.lock")))
            self.seconds = time.monotonic() - began
            assert process.wait() == 0
        self.old, self.new = caches(self.source), caches(self.done)

    def copy_to(self, folder):
        return shutil.copytree(self.source, folder) / "shot.blend"

    def assert_playable(self, blend):
        played = caches(blend.parent)
        assert played.keys() == self.old.keys()
        assert all(data in (self.old[name], self.new[name]) for name, data in played.items())
        for path in blend.parent.glob("*/*/*/main.unfinished-*/*.pc2"):
            found, whole = cache.Reader(path), cache.Reader(next(self.done.rglob(path.name)))
            assert found.frames or path.stat().st_size <= 32 + 12 * whole.vertices * 5
            for index in range(found.frames):
                np.testing.assert_array_equal(found.frame(index), whole.frame(index))

    def assert_resumes(self, blend, capfd):
        """Returns whether any frame was kept."""
        capfd.readouterr()
        assert main(["bake", str(blend)]) == main(["verify", str(blend)]) == 0
        assert caches(blend.parent) == self.new
        assert [path.name for path in blend.parent.glob("*/*/*/*")] == ["main"]
        shutil.rmtree(blend.parent)
        return "were cached" in capfd.readouterr().err


def test_a_killed_bake_leaves_playable_caches_and_resumes_to_the_same_bytes(tmp_path, capfd):
    rebake, chance, resumed = Rebake(tmp_path), random.Random(6), 0
    for number in range(ROUNDS):
        with baking(blend := rebake.copy_to(tmp_path / "killed")) as process:
            time.sleep(1.05 * rebake.seconds * (number + chance.random()) / ROUNDS)
            with suppress(OSError, ValueError):  # It may have ended.
                if number % 3 == 0:
                    os.killpg(process.pid, signal.SIGKILL)
                elif number % 3 == 1:
                    process.kill()
                else:
                    os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), signal.SIGKILL)
            process.wait()
        rebake.assert_playable(blend)
        resumed += rebake.assert_resumes(blend, capfd)
    print(f"{resumed} of {ROUNDS} kept frames")
    assert resumed or ROUNDS < 10  # The first moments are those of the start.


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", folder], check=False).returncode:
        pytest.skip("only root can mount a small disk")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_bake_whose_disk_fills_says_so_and_resumes_to_the_same_bytes(tmp_path, small_disk, capfd):
    rebake, chance, failed = Rebake(tmp_path), random.Random(7), 0
    for number in range(ROUNDS):
        with baking(blend := rebake.copy_to(small_disk / "project")) as process:
            time.sleep(rebake.seconds * (number + chance.random()) / ROUNDS)
            with (small_disk / "filler").open("wb", buffering=0) as filler:
                while process.poll() is None:
                    with suppress(OSError):
                        while filler.write(bytes(1 << 20)):
                            pass
                    time.sleep(0.005)
            said = process.stderr.read()
        assert "Traceback" not in said
        assert process.returncode == 0 or "space" in said, said
        failed += process.returncode != 0
        (small_disk / "filler").unlink()
        rebake.assert_playable(blend)
        rebake.assert_resumes(blend, capfd)
    print(f"{failed} of {ROUNDS} ran out of space")
    assert failed
