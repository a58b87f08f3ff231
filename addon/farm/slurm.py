"""Jobs as a shell script of `sbatch` calls: for each a bake, a check and an array of chunks, and then one summary."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from shlex import join

from ..errors import BakeFailedError, SuppleError
from . import jobs, task
from .jobs import Job

SCRIPT = "slurm.sh"
_HEADING = """\
#!/bin/sh
# Submits these jobs to Slurm. Any arguments, such as --wait, go to the summary that ends them.
set -e
send() {{
    id=$(sbatch --parsable --requeue --kill-on-invalid-dep=yes {options} "$@")
    id=${{id%%;*}}
}}
"""


def _send(folder: Path, name: str, command: str, *options: str) -> str:
    # Slurm reads "%" as a pattern even in the working directory, and drops backslashes.
    log = os.devnull if "\\" in str(folder) else str(folder).replace("%", "%%") + "/slurm-%j.log"
    texts = [f"--job-name={name}", f"--chdir={folder}", f"--output={log}", f"--wrap=exec {command}"]
    return " ".join(["send", *options, join(texts)])


def write(folder: Path, wanted: Sequence[Job], threads: int | None, options: Sequence[str]) -> None:
    """An array counts chunks, since Slurm's indices end where film's frames begin."""
    lines = [_HEADING.format(options=join(options)), "after=afterany"]
    for job in wanted:
        logs, run = folder / job.name / task.LOGS, join([sys.executable, str(jobs.script(folder, job))])
        cores, waits = [f"--cpus-per-task={threads}"] * bool(threads), '--dependency="afterok:$id"'
        lines += [
            _send(logs, f"bake-{job.name}", f"{run} bake 0", *cores),
            _send(logs, f"verify-{job.name}", f"{run} verify 0", waits),
            _send(
                logs,
                f"render-{job.name}",
                f'{run} render "$SLURM_ARRAY_TASK_ID"',
                waits,
                f"--array=0-{len(job.chunks) - 1}",
            ),
            "after=$after:$id",
        ]
    lines += [
        _send(folder, "summary", join([*wanted[0].supple, "summary", str(folder)]), '--dependency="$after"', '"$@"')
    ]
    (folder / SCRIPT).write_text("\n".join(lines) + "\n", encoding="utf-8", errors="surrogateescape")


def check_installed() -> None:
    if not shutil.which("sbatch"):
        raise SuppleError("`sbatch` is not on the path. Submit from a Slurm node, or pass --dry-run to get the script.")


def submit(folder: Path, *, wait: bool) -> None:
    done = subprocess.run(
        ["sh", str(folder / SCRIPT), *["--wait"] * wait], capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode and (done.stderr.strip() or not wait):  # A summary that tells of a failure fails too.
        raise BakeFailedError(f"Slurm refused a job: {done.stderr.strip()}. Any before it are queued. Check --sbatch.")
