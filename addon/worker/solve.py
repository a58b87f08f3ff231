"""Steps a shot through the compiled solver, and writes its caches."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import BakeFailedError, BakeStoppedError, SuppleError
from ..files import checksum
from ..shot import description
from ..shot.description import Part, Shot
from ..shot.poses import Pose, PoseReader
from ..takes import manifest, pc2
from . import journal, native, resources
from .events import EventLog


def solve(folder: Path, output: Path, threads: int, should_stop: Callable[[], bool], wait: Callable[[], bool]) -> None:
    """Fill `output` with a complete bake of the shot in `folder`. Its manifest is written last."""
    shot = description.read(folder)
    triangles = description.read_triangles(folder, shot)
    solver, threads = _load_solver(), threads or resources.allowed_cores()
    reader, tally = PoseReader(folder, shot, wait), _Tally(shot, output)

    poses = deque([reader.next_frame()])  # From the frame being solved onward
    with tally.timing():
        world = solver.World(
            gravity=shot.gravity,
            frame_seconds=shot.frame_seconds,
            steps_per_second=shot.steps_per_second,
            air_density=shot.air_density,
            threads=threads,
        )
        for part, pose, part_triangles in zip(shot.parts, poses[0], triangles, strict=True):
            _add_part(world, part, pose, part_triangles)
        _add_poses(world, 0, poses[0])
        events = world.start()
    caches = _Caches(shot, output, poses[0])
    caches.append(world, poses.popleft())
    tally.add_frame(shot.first_frame, events)

    for index in range(1, shot.frames):
        while len(poses) < 2 and (ahead := index + len(poses)) < shot.frames:  # The cubics look one frame ahead.
            poses.append(reader.next_frame())
            with tally.timing():
                _add_poses(world, ahead, poses[-1])
        with tally.timing():
            step = world.step_frame(should_stop)
        if step is None:
            raise BakeStoppedError
        caches.append(world, poses.popleft())
        tally.add_step(shot.first_frame + index, step)

    report = manifest.Report(
        frames=shot.frames,
        frames_solved=shot.frames,
        solve_seconds=tally.seconds,
        warnings=[*shot.warnings, *tally.events.warnings()],
        steps=tally.counts["steps"],
        newton_iterations=tally.counts["newton_iterations"],
        linear_iterations=tally.counts["linear_iterations"],
        stage_seconds=dict(tally.stage_seconds),
        peak_memory_bytes=resources.peak_memory_bytes(),
        elements={part.name: world.element_count(index) for index, part in enumerate(shot.parts) if part.simulated},
        threads=threads,
        solver_version=solver.version,
        instruction_set=solver.instruction_set,
    )
    checksums = {path.name: checksum(path) for path in (*caches.paths, output / journal.JOURNAL)}
    manifest.write(output, manifest.Manifest(shot, description.fingerprint(folder), checksums, report))


def _load_solver() -> native.Solver:
    try:
        return native.load()
    except ImportError as error:
        cure = "Install the build of Supple that is made for this system and this Blender."
        raise BakeFailedError(f"The solver cannot be loaded: {error}. {cure}") from error


def _add_part(world: native.World, part: Part, pose: Pose, triangles: native.Triangles) -> None:
    try:
        if part.simulated:
            add = world.add_cloth if part.kind == "CLOTH" else world.add_flesh
            add(pose.world_points, triangles, pose.axes(), part.material, part.contact, part.pin_frequency)
        else:
            world.add_collider(pose.world_points, triangles, part.contact)
    except ValueError as error:
        raise SuppleError(f'"{part.name}" {error}') from error


def _add_poses(world: native.World, index: int, poses: Sequence[Pose]) -> None:
    for part, pose in enumerate(poses):
        world.add_pose(part, index, pose.world_points, pose.pin_weights)


class _Caches:
    """The PC2 files of the simulated parts."""

    def __init__(self, shot: Shot, output: Path, first: Sequence[Pose]) -> None:
        self.paths: list[Path] = []
        self._parts = shot.parts
        self._writers: dict[int, pc2.Writer] = {}
        for index, part in enumerate(shot.parts):
            if part.simulated:
                path = output / manifest.cache_name(part.name)
                rest = path.with_suffix(manifest.REST_SUFFIX)
                self.paths += [path, rest]
                self._writers[index] = pc2.Writer(path, part.vertices, shot.first_frame)
                pc2.Writer(rest, part.vertices, shot.first_frame).append(first[index].points)

    def append(self, world: native.World, poses: Sequence[Pose]) -> None:
        frame = {index: poses[index].to_local(world.positions(index)).astype(np.float32) for index in self._writers}
        for index, points in frame.items():
            if not np.isfinite(points).all():  # Blender would play it without a word.
                name = self._parts[index].name
                raise BakeFailedError(f'"{name}" reached a position that is not finite. Try less extreme settings.')
        for index, points in frame.items():
            self._writers[index].append(points)


class _Tally:
    """Sums what the solver reports, and writes each frame's share to the journal."""

    def __init__(self, shot: Shot, output: Path) -> None:
        self.seconds = 0.0
        self.counts: defaultdict[str, int] = defaultdict(int)
        self.stage_seconds: defaultdict[str, float] = defaultdict(float)
        self.events = EventLog([part.name for part in shot.parts])
        self._output, self._journalled_seconds = output, 0.0

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start

    def add_step(self, frame: int, step: native.FrameReport) -> None:
        counts = {name: getattr(step, name) for name in ("steps", "newton_iterations", "linear_iterations", "contacts")}
        for name, count in counts.items():
            self.counts[name] += count
        for name, seconds in step.stage_seconds.items():
            self.stage_seconds[name] += seconds
        self.add_frame(frame, step.events, **counts)

    def add_frame(self, frame: int, events: Sequence[native.Event], **counts: int) -> None:
        self.events.add(frame, events)
        seconds, self._journalled_seconds = self.seconds - self._journalled_seconds, self.seconds
        listed = [{"part": event.part, "kind": event.kind, "amount": event.amount} for event in events]
        journal.append(self._output, frame=frame, seconds=seconds, **counts, events=listed)
