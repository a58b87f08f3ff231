"""Solves an exported shot, with no Blender."""

from pathlib import Path

from ..shot import description
from ..takes.manifest import Report
from ..takes.take import Take
from .attempt import Attempt, Watcher, unwatched


def take_in(folder: Path) -> Take:
    return Take(folder / "take")


def solve(folder: Path, threads: int | None = None, watch: Watcher = unwatched, *, restart: bool = False) -> Report:
    shot = description.read(folder)
    attempt = Attempt(take_in(folder), "Copy the shot to a folder that you can write to.")
    try:
        attempt.start(folder, shot, shot.threads if threads is None else threads, restart=restart)
        attempt.wait(watch)
        report = attempt.finish(attempt.take)
    except BaseException as error:
        attempt.close(error)
        raise
    attempt.close(None)
    return report
