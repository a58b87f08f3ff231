"""Sums what the solver reports, and writes each frame's share to the journal."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..shot.description import Shot
from . import journal, native
from .events import EventLog

_COUNTS = ("steps", "newton_iterations", "linear_iterations", "contacts")


class Tally:
    def __init__(self, shot: Shot, events: EventLog, output: Path) -> None:
        self.seconds = self.serial_seconds = 0.0
        self.counts: defaultdict[str, int] = defaultdict(int)
        self.stage_seconds: defaultdict[str, float] = defaultdict(float)
        self._shot, self._events, self._output = shot, events, output
        self._journalled_seconds = 0.0
        self._frame_counts: dict[str, int] = {}

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start

    def add_step(self, step: native.FrameReport) -> None:
        self._frame_counts = {name: getattr(step, name) for name in _COUNTS}
        for name, count in self._frame_counts.items():
            self.counts[name] += count
        self.serial_seconds += step.serial_seconds
        for name, seconds in step.stage_seconds.items():
            self.stage_seconds[name] += seconds

    def end_frame(self, index: int, events: Iterable[native.Event]) -> None:
        frame = self._shot.first_frame - self._shot.preroll + index
        seconds, self._journalled_seconds = self.seconds - self._journalled_seconds, self.seconds
        entry = {"frame": frame, "preroll": index < self._shot.preroll, "seconds": seconds, **self._frame_counts}
        journal.append(self._output, **entry, events=self._events.add(frame, events))
