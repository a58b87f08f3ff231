"""Steps a shot through the compiled solver, and writes its caches."""

from collections.abc import Callable
from pathlib import Path

from ..errors import BakeFailedError, BakeStoppedError
from ..files import checksum
from ..shot import description, layouts
from ..takes import manifest
from . import journal, native, resources
from .caches import Caches
from .events import EventLog
from .simulation import Simulation
from .tally import Tally
from .timeline import Timeline

_REMEMBERED_FRAMES = 2  # A jump is told from the motion before it.


def solve(folder: Path, output: Path, threads: int, should_stop: Callable[[], bool], wait: Callable[[], bool]) -> None:
    """Fill `output` with a complete bake of the shot in `folder`. Its manifest is written last."""
    shot = description.read(folder)
    arrays = layouts.read(folder, shot)
    solver, threads = _load_solver(), threads or resources.allowed_cores()
    timeline, log = Timeline(folder, shot, wait), EventLog(shot, arrays)
    tally, caches = Tally(shot, log, output), Caches(shot, arrays, folder, output)

    simulation = None
    if any(part.simulated for part in shot.parts):  # Otherwise only followers of frozen parts are baked.
        world = solver.World(
            gravity=shot.gravity,
            frame_seconds=shot.frame_seconds,
            steps_per_second=shot.steps_per_second,
            air_density=shot.air_density,
            threads=threads,
            tolerance=shot.tolerance,
        )
        simulation = Simulation(world, shot, arrays, timeline, tally)
    for index in range(timeline.length):
        if should_stop():
            raise BakeStoppedError
        events = simulation.advance(index, should_stop) if simulation else []
        caches.append(index, simulation.positions() if simulation else {}, timeline.poses(index))
        tally.end_frame(index, events)
        timeline.forget_before(index - _REMEMBERED_FRAMES)

    report = manifest.Report(
        frames=shot.frames,
        frames_solved=shot.frames,
        solve_seconds=tally.seconds,
        warnings=[*shot.warnings, *log.warnings()],
        events=log.events,
        steps=tally.counts["steps"],
        newton_iterations=tally.counts["newton_iterations"],
        linear_iterations=tally.counts["linear_iterations"],
        stage_seconds=dict(tally.stage_seconds),
        serial_seconds=tally.serial_seconds,
        peak_memory_bytes=resources.peak_memory_bytes(),
        elements=simulation.elements() if simulation else {},
        threads=threads,
        solver_version=solver.version,
        instruction_set=solver.instruction_set,
    )
    checksums = {path.name: checksum(path) for path in (*caches.paths, output / journal.JOURNAL)}
    manifest.write(output, manifest.Manifest(shot, description.fingerprint(folder, shot), checksums, report))


def _load_solver() -> native.Solver:
    try:
        return native.load()
    except ImportError as error:
        cure = "Install the build of Supple that is made for this system and this Blender."
        raise BakeFailedError(f"The solver cannot be loaded: {error}. {cure}") from error
