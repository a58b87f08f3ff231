"""A shot's settings: its timing, its parts and their parameters."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..files import checksum, read_document, write_document
from ..parameters.declaration import Group, Values
from ..parameters.groups import CACHED_KINDS, CONTACT, OBJECT, SCENE
from ..parameters.materials import MATERIALS

VERSION = 1
DESCRIPTION, LAYOUTS, POSES = "shot.json", "layouts.npz", "poses.bin"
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
    layer: int
    regions: list[str]  # The vertex groups by which the report names places
    fabrics: list[Values]  # Whole materials, where faces differ
    barrier: bool  # A wall or a sphere
    has_root: bool
    frozen_from: int | None  # The first frame of the cache that it keeps
    attached_to: int | None = None  # These two are indices of parts.
    follows: int | None = None

    @property
    def cached(self) -> bool:
        return self.kind in CACHED_KINDS

    @property
    def frozen(self) -> bool:
        return self.frozen_from is not None

    @property
    def simulated(self) -> bool:
        return self.kind in MATERIALS and not self.frozen


@dataclass(frozen=True)
class Shot:
    first_frame: int
    frames: int
    preroll: int  # Frames before the first, which are solved but not played
    frame_seconds: float
    time_stretch: float  # Scene frames for each frame of animation
    steps_per_second: float
    tolerance: float  # Multiplies the error that a step may leave
    gravity: tuple[float, float, float]
    air_density: float
    teleport_speed: float
    threads: int
    parts: tuple[Part, ...]  # Followers come last, since the solver knows the others by their index.
    frozen_files: tuple[str, ...]  # Caches in the shot's folder, which pass into the take unchanged
    warnings: tuple[str, ...]


def write(folder: Path, shot: Shot) -> None:
    write_document(folder / DESCRIPTION, VERSION, asdict(shot))


def read(folder: Path) -> Shot:
    return read_document(folder / DESCRIPTION, VERSION, parse, CURE)


def parse(content: dict[str, Any]) -> Shot:
    """Check all of it, since a pipeline may have edited the file."""
    lists = {name: tuple(content[name]) for name in ("gravity", "frozen_files", "warnings")}
    shot = Shot(**{**content, **lists, "parts": tuple(Part(**part) for part in content["parts"])})
    positive = (shot.frames, shot.frame_seconds, shot.time_stretch, shot.steps_per_second, shot.tolerance)
    finite = all(map(math.isfinite, (*positive, *shot.gravity, shot.air_density)))
    whole = all(isinstance(count, int) for count in (shot.first_frame, shot.frames, shot.threads))
    if not (finite and whole and min(positive) > 0 and min(shot.air_density, shot.threads) >= 0):
        raise ValueError("a scene setting is out of range")
    if len(shot.gravity) != 3 or not any(part.cached for part in shot.parts):
        raise ValueError("gravity or the simulated parts are missing")
    if any(Path(name).name != name for name in shot.frozen_files):
        raise ValueError("a file lies outside the shot")
    SCENE.check("The shot", {"preroll": shot.preroll, "teleport_speed": shot.teleport_speed})
    surfaces = sum(part.kind != "FOLLOWER" for part in shot.parts)
    for index, part in enumerate(shot.parts):
        links = (link for link in (part.attached_to, part.follows) if link is not None)
        if (part.kind == "FOLLOWER") != (index >= surfaces) or any(link not in range(surfaces) for link in links):
            raise ValueError(f"{part.name} is out of order")
        _check_part(part)
    return shot


def _check_part(part: Part) -> None:
    if not all(isinstance(count, int) and count > 0 for count in (part.vertices, part.triangles)):
        raise ValueError(f"{part.name} is empty")
    if (part.follows is not None) != (part.kind == "FOLLOWER" and not part.frozen):
        raise ValueError(f"{part.name} follows nothing, or is no follower")
    OBJECT.check(part.name, {"kind": part.kind, "pin_frequency": part.pin_frequency, "layer": part.layer})
    if part.kind != "FOLLOWER":
        _check_whole(CONTACT, part.name, part.contact)
    for material in (part.material, *part.fabrics) if part.simulated else ():
        _check_whole(MATERIALS[part.kind], part.name, material)


def _check_whole(group: Group, owner: str, values: Values) -> None:
    group.check(owner, {parameter.name: values[parameter.name] for parameter in group})


def files(shot: Shot) -> tuple[str, ...]:
    return DESCRIPTION, LAYOUTS, POSES, *shot.frozen_files


def fingerprint(folder: Path, shot: Shot) -> str:
    return checksum(*(folder / name for name in files(shot)))
