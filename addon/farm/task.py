"""Runs one task of the job that it lies in. It needs only Python, and each job has a copy.

    python3 task.py bake|verify|render CHUNK [SHOT.blend]

SHOT.blend is where this machine sees the submitted file. Blender runs this script too, for the render itself.
"""

from __future__ import annotations

import json
import os
import runpy
import signal
import subprocess
import sys
from collections import deque
from pathlib import Path
from typing import Any

VERSION = 1
JOB, RESULTS, LOGS, FRAMES = "job.json", "results", "logs", "frames"
_IN_BLENDER = "--in-blender"
_TRIES, _BAD_INPUT, _LAST_LINES = 3, 2, 5
_TELLING = ("Error", "Missing:", "Short:", "Damaged:", "Stale:", "Mismatched:")


def read_job(folder: Path) -> dict[str, Any]:
    job: dict[str, Any] = json.loads((folder / JOB).read_text(encoding="utf-8"))
    if job["version"] > VERSION:
        sys.exit(f'Error: "{folder / JOB}" has format {job["version"]}. Submit it again.')
    return job


def task_name(step: str, chunk: int) -> str:
    return f"{step}-{chunk}" if step == "render" else step


def record(folder: Path, name: str, failure: str | None) -> None:
    partial = folder / RESULTS / f"{name}.partial"
    partial.write_text(json.dumps({"failure": failure}), encoding="utf-8")
    partial.replace(partial.with_suffix(".json"))


def _command(folder: Path, job: dict[str, Any], step: str, chunk: int, shot: str) -> list[str]:
    played = str(folder / job["copy"]) if job["copy"] else shot
    if step == "bake":
        return [
            *job["supple"],
            "bake",
            shot,
            *job["bake"],
            *[f"--save-as={played}", "--share-take"] * bool(job["copy"]),
        ]
    if step == "verify":
        return [*job["supple"], "verify", played, *job["verify"]]
    script, arguments = str(folder / Path(__file__).name), [_IN_BLENDER, str(folder), str(chunk), played]
    if job["blender"] is None:  # This Python has Blender as a module.
        return [sys.executable, script, *arguments]
    return [job["blender"], "--background", "--python-exit-code", "1", "--python", script, "--", *arguments]


class _Child:
    """A signal that ends the task is passed on, so that a bake can keep its frames."""

    def __init__(self) -> None:
        self.stopped_by = 0
        self._process: subprocess.Popen[str] | None = None
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)

    def _stop(self, number: int, _frame: object) -> None:
        self.stopped_by = number
        if self._process:
            self._process.terminate()

    def run(self, command: list[str], log: Path) -> tuple[int, str]:
        """Returns its exit status, and the lines that say most about a failure."""
        last, telling = deque[str](maxlen=_LAST_LINES), deque[str](maxlen=_LAST_LINES)
        try:
            self._process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
            )
        except OSError as error:
            return _BAD_INPUT, f'Cannot run "{command[0]}": {error.strerror}. Install it there, or submit again.'
        with self._process as process, log.open("a", encoding="utf-8", buffering=1) as file:
            for line in process.stdout or ():
                file.write(line)
                (telling if line.startswith(_TELLING) else last).append(line.strip())
                _tell(line.strip())
        ending = f"It ended with status {process.returncode}."
        return process.returncode, " ".join(telling or [ending, *last])


def _tell(line: str) -> None:
    print(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)


def run(folder: Path, step: str, chunk: int, shot: str | None) -> int:
    """A bake that dies goes on from its checkpoint, so it gets more tries than one."""
    job, name, child = read_job(folder), task_name(step, chunk), _Child()
    (folder / RESULTS / f"{name}.json").unlink(missing_ok=True)
    command = _command(folder, job, step, chunk, shot or job["shot"])
    for _ in range(_TRIES if step == "bake" else 1):
        status, cause = child.run(command, folder / LOGS / f"{name}.log")
        if child.stopped_by:
            return 128 + child.stopped_by
        if status in (0, _BAD_INPUT):
            break
    record(folder, name, cause if status else None)
    _tell(f"openjd_fail: {cause}" if status else "openjd_progress: 100")
    return int(bool(status))


def _render(folder: Path, chunk: int, played: str) -> int:
    import bpy

    job = read_job(folder)
    bpy.ops.wm.open_mainfile(filepath=played, use_scripts=job["trust_scripts"])
    scene = bpy.data.scenes[job["scene"]]
    caches = (
        Path(os.path.normpath(bpy.path.abspath(bpy.path.native_pathsep(each.filepath), library=obj.library)))
        for obj in scene.objects
        for each in obj.modifiers
        if each.type == "MESH_CACHE"
    )
    script = next(
        (
            found
            for cache in caches
            if (found := cache.with_name("check.py")).is_file() and cache.parent.name == job["take_folder"]
        ),
        None,
    )
    if script is None:
        print(f'Missing: "{played}" plays no take that has its check.py. Bake it again.', flush=True)
        return 1
    frames = range(*job["chunks"][chunk])
    problems = list(runpy.run_path(str(script))["check_objects"](scene, frames))
    for problem in problems:
        print(problem, flush=True)
    if problems:
        return 1
    os.chdir(folder)  # Blender would read a "#" or a "{" in the folder's name as a pattern.
    scene.frame_start, scene.frame_end, scene.frame_step = frames[0], frames[-1], frames.step
    scene.render.filepath, scene.render.use_overwrite = f"{FRAMES}/", True
    bpy.ops.render.render(animation=True, scene=scene.name)
    return 0


def main(arguments: list[str]) -> int:
    if _IN_BLENDER in arguments:
        folder, chunk, played = arguments[arguments.index(_IN_BLENDER) + 1 :]
        return _render(Path(folder), int(chunk), played)
    step, chunk, *shot = arguments
    return run(Path(__file__).absolute().parent, step, int(chunk), next(iter(shot), None))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
