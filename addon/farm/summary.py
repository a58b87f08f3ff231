"""One account of how every job in a folder went."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import jobs, task
from .jobs import Job

SUMMARY = "summary.txt"


@dataclass(frozen=True)
class Summary:
    text: str
    all_finished: bool


def trouble(folder: Path, job: Job) -> str | None:
    """None once every task has succeeded."""
    if job.refusal:
        return f"was not submitted. {job.refusal}"
    waiting = []
    for name in (task.task_name(*each) for each in job.tasks()):
        try:
            failure = json.loads((folder / job.name / task.RESULTS / f"{name}.json").read_bytes())["failure"]
        except (OSError, ValueError, LookupError, TypeError):
            waiting.append(name)
            continue
        if failure is not None:
            return f'failed in {name}. {failure} See "{folder / job.name / task.LOGS / name}.log".'
    return f"has not finished {waiting[0]}." if waiting else None


def write(folder: Path) -> Summary:
    found = jobs.read(folder)
    troubles = [f"{job.title} {cause}" for job in found if (cause := trouble(folder, job))]
    text = "\n".join([f'{len(found) - len(troubles)} of {len(found)} jobs finished, in "{folder}".', *troubles])
    with suppress(OSError):  # It is printed too.
        (folder / SUMMARY).write_text(text + "\n", encoding="utf-8", errors="replace")
    return Summary(text, not troubles)
