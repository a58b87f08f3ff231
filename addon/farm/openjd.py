"""A job as an Open Job Description template. Each shot has its own, since a failed task holds up its whole job."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import SuppleError
from . import jobs
from .jobs import Job

TEMPLATE, PARAMETERS = "template.json", "parameters.json"


def _step(name: str, script: str, after: str | None = None, chunk: str = "0") -> dict[str, Any]:
    action = {
        "command": "{{Param.Python}}",
        "args": ["{{Param.Job}}/" + script, name.lower(), chunk, "{{Param.Shot}}"],
        "cancelation": {"mode": "NOTIFY_THEN_TERMINATE", "notifyPeriodInSeconds": 10},
    }
    waits = {"dependencies": [{"dependsOn": after}]} if after else {}
    return {"name": name, **waits, "script": {"actions": {"onRun": action}}}


def write(folder: Path, job: Job) -> None:
    """Paths are parameters, so a farm can map them, and no text of the user's is read as a template's."""
    script = jobs.script(folder, job).name
    chunks = {"taskParameterDefinitions": [{"name": "Chunk", "type": "INT", "range": f"0-{len(job.chunks) - 1}"}]}
    template = {
        "specificationVersion": "jobtemplate-2023-09",
        "name": job.name,
        "parameterDefinitions": [
            {"name": "Job", "type": "PATH", "objectType": "DIRECTORY", "dataFlow": "INOUT"},
            {"name": "Shot", "type": "PATH", "objectType": "FILE", "dataFlow": "INOUT"},
            {"name": "Python", "type": "STRING"},
        ],
        "steps": [
            _step("Bake", script),
            _step("Verify", script, "Bake"),
            {**_step("Render", script, "Verify", "{{Task.Param.Chunk}}"), "parameterSpace": chunks},
        ],
    }
    parameters = {"Job": str(folder / job.name), "Shot": job.shot, "Python": sys.executable}
    for name, content in ((TEMPLATE, template), (PARAMETERS, parameters)):
        (folder / job.name / name).write_text(json.dumps(content, indent=1), encoding="utf-8")


def runner() -> str:
    if found := shutil.which("openjd"):
        return found
    raise SuppleError(
        "`openjd` is not on the path. Run `pip install openjd-cli`, or pass --dry-run to get the templates."
    )


def commands(folder: Path, job: Job) -> Iterator[list[str]]:
    template, parameters = (folder / job.name / name for name in (TEMPLATE, PARAMETERS))
    yield [runner(), "run", str(template), "--step", "Render", "--run-dependencies", "-p", f"file://{parameters}"]
