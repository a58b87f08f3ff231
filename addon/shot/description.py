"""What stays the same through a shot: its timing, its parts, their parameters and their triangles."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SuppleError
from ..files import checksum, read_document, write_document
from ..parameters.declaration import Group, Values
from ..parameters.groups import CONTACT, MATERIALS, OBJECT

VERSION = 1
DESCRIPTION, TRIANGLES, POSES = FILES = ("shot.json", "triangles.bin", "poses.bin")
CURE = "Export the shot again."


@dataclass(frozen=True)
class Part:
    name: str
    kind: str
    vertices: int
    triangles: int
    topology: str  # A digest of the faces, which tells a reordered mesh from the one that was baked
    contact: Values
    material: Values
    pin_frequency: float

    @property
    def simulated(self) -> bool:
        return self.kind in MATERIALS


@dataclass(frozen=True)
class Shot:
    first_frame: int
    frames: int
    frame_seconds: float
    time_stretch: float  # Scene frames for each frame of animation
    steps_per_second: float
    gravity: tuple[float, float, float]
    air_density: float
    threads: int
    parts: tuple[Part, ...]
    warnings: tuple[str, ...]


def write(folder: Path, shot: Shot, triangles: Sequence[NDArray[np.int32]]) -> None:
    (folder / TRIANGLES).write_bytes(np.concatenate(triangles).astype("<i4").tobytes())
    write_document(folder / DESCRIPTION, VERSION, asdict(shot))


def read(folder: Path) -> Shot:
    return read_document(folder / DESCRIPTION, VERSION, parse, CURE)


def parse(content: dict[str, Any]) -> Shot:
    """Check all of it, since a pipeline may have edited the file."""
    lists = {name: tuple(content[name]) for name in ("gravity", "warnings")}
    shot = Shot(**{**content, **lists, "parts": tuple(Part(**part) for part in content["parts"])})
    positive = (shot.frames, shot.frame_seconds, shot.time_stretch, shot.steps_per_second)
    finite = all(map(math.isfinite, (*positive, *shot.gravity, shot.air_density)))
    whole = all(isinstance(count, int) for count in (shot.first_frame, shot.frames, shot.threads))
    if not (finite and whole and min(positive) > 0 and min(shot.air_density, shot.threads) >= 0):
        raise ValueError("a scene setting is out of range")
    if len(shot.gravity) != 3 or not any(part.simulated for part in shot.parts):
        raise ValueError("gravity or the simulated parts are missing")
    for part in shot.parts:
        if not all(isinstance(count, int) and count > 0 for count in (part.vertices, part.triangles)):
            raise ValueError(f"{part.name} is empty")
        OBJECT.check(part.name, {"kind": part.kind, "pin_frequency": part.pin_frequency})
        _check_whole(CONTACT, part.name, part.contact)
        if part.simulated:
            _check_whole(MATERIALS[part.kind], part.name, part.material)
    return shot


def _check_whole(group: Group, owner: str, values: Values) -> None:
    group.check(owner, {parameter.name: values[parameter.name] for parameter in group})


def read_triangles(folder: Path, shot: Shot) -> list[NDArray[np.int32]]:
    path, counts = folder / TRIANGLES, [part.triangles for part in shot.parts]
    if path.is_file() and path.stat().st_size == 12 * sum(counts):
        triangles = np.split(np.fromfile(path, dtype="<i4").reshape(-1, 3), np.cumsum(counts)[:-1])
        if all(each.min() >= 0 and each.max() < p.vertices for each, p in zip(triangles, shot.parts, strict=True)):
            return triangles
    raise SuppleError(f'"{path}" is missing or damaged. {CURE}')


def fingerprint(folder: Path) -> str:
    return checksum(*(folder / name for name in FILES))
