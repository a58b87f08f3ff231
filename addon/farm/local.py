"""Runs jobs on this machine. One that fails stops no other."""

import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import BakeStoppedError
from . import jobs, summary, task
from .jobs import Job

Commands = Callable[[Path, Job], Iterator[list[str]]]


def commands(folder: Path, job: Job) -> Iterator[list[str]]:
    return ([sys.executable, str(jobs.script(folder, job)), step, str(chunk)] for step, chunk in job.tasks())


class _Run:
    def __init__(self, folder: Path, job: Job, commands_of: Commands) -> None:
        self.job, self._commands, self._log = job, commands_of(folder, job), folder / job.name / task.LOGS / "all.log"
        self._process: subprocess.Popen[bytes] | None = None

    def go_on(self) -> bool:
        """Starts the next command when the last has succeeded. Returns whether one runs."""
        if self._process and (status := self._process.poll()) != 0:
            return status is None
        if (command := next(self._commands, None)) is None:
            return False
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        return True

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()


def run(
    folder: Path,
    wanted: Sequence[Job],
    commands_of: Commands,
    side_by_side: int,
    say: Callable[[str], None],
    should_stop: Callable[[], bool],
) -> None:
    waiting, running = deque(wanted), list[_Run]()
    try:
        while waiting or running:
            if should_stop():
                raise BakeStoppedError
            while waiting and len(running) < side_by_side:
                running.append(_Run(folder, waiting.popleft(), commands_of))
            for ended in [each for each in running if not each.go_on()]:
                running.remove(ended)
                count = f"[{len(wanted) - len(waiting) - len(running)}/{len(wanted)}]"
                outcome = "did not finish" if summary.trouble(folder, ended.job) else "finished"
                say(f"{count} {ended.job.title} {outcome}.")
            time.sleep(0.02)
    finally:
        for each in running:
            each.stop()
