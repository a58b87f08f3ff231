"""A job on disk: one shot with one set of values, from its bake to its pictures."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path

from ..errors import SuppleError
from ..files import read_document, write_document
from . import task

LIST = "jobs.json"
CURE = "Give the folder that `supple submit` wrote."
_MOST_CHUNKS, _MOST_VARIANTS = 1000, 1000  # Slurm's and Open Job Description's default limits are just above.


@dataclass(frozen=True)
class Job:
    name: str  # Of its folder
    title: str
    shot: str
    refusal: str | None = None  # Why it cannot be run at all
    copy: str | None = None  # A .blend file in its folder that is rendered, if the shot's own settings are changed
    scene: str = ""
    take_folder: str = ""
    trust_scripts: bool = False
    chunks: list[tuple[int, int, int]] = field(default_factory=list)  # Start, stop and step
    supple: list[str] = field(default_factory=list)  # The command
    bake: list[str] = field(default_factory=list)  # Options
    verify: list[str] = field(default_factory=list)
    blender: str | None = None

    def tasks(self) -> Iterator[tuple[str, int]]:
        """Each one's step and chunk."""
        yield from (("bake", 0), ("verify", 0))
        yield from (("render", chunk) for chunk in range(len(self.chunks)))


def variants(sweeps: Sequence[str]) -> list[tuple[str, ...]]:
    """Every combination, as assignments for --set. With no sweep there is one, which assigns nothing."""
    choices, count = [], 1
    for sweep in sweeps:
        target, equals, listed = sweep.rpartition("=")
        values = [value.strip() for value in listed.split(",")]
        if not (target and equals and all(values)):
            raise SuppleError(f"--vary {sweep}: write NAME.PARAMETER=A,B, such as Dress.cloth.bend=1e-6,1e-5.")
        choices.append([f"{target}={value}" for value in dict.fromkeys(values)])
        count *= len(choices[-1])
    if count > _MOST_VARIANTS:
        raise SuppleError(f"--vary makes {count:,} takes of each shot, and the most is {_MOST_VARIANTS:,}. Vary less.")
    return list(product(*choices))


def chunks(frames: range, size: int) -> list[tuple[int, int, int]]:
    size = max(size, -(-len(frames) // _MOST_CHUNKS))
    return [
        (each.start, each.stop, each.step) for at in range(0, len(frames), size) if (each := frames[at : at + size])
    ]


def write(folder: Path, jobs: Sequence[Job]) -> None:
    """Results of an earlier submission go, and its pictures stay until they are replaced."""
    for job in jobs:
        shutil.rmtree(folder / job.name / task.RESULTS, ignore_errors=True)
        for name in (task.RESULTS, task.LOGS):
            (folder / job.name / name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(task.__file__, script(folder, job))
        write_document(folder / job.name / task.JOB, task.VERSION, asdict(job))
    write_document(folder / LIST, task.VERSION, {"jobs": [job.name for job in jobs]})


def read(folder: Path) -> list[Job]:
    paths = read_document(
        folder / LIST, task.VERSION, lambda content: [folder / name / task.JOB for name in content["jobs"]], CURE
    )
    return [read_document(path, task.VERSION, lambda content: Job(**content), CURE) for path in paths]


def script(folder: Path, job: Job) -> Path:
    return folder / job.name / Path(task.__file__).name
