"""Sums what the solver reports, and writes each frame's share to the journal."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ..shot.description import Shot
from ..takes import journal
from . import native
from .events import EventLog

_COUNTS = ("steps", "newton_iterations", "linear_iterations", "contacts")


class Tally:
    def __init__(self, shot: Shot, events: EventLog, output: Path) -> None:
        self.seconds = self.serial_seconds = 0.0
        self.counts: defaultdict[str, int] = defaultdict(int)
        self.stage_seconds: defaultdict[str, float] = defaultdict(float)
        self._shot, self._events, self._output = shot, events, output
        self._journalled_seconds = 0.0
        self._of_step: dict[str, Any] = {"touches": []}
        self.lifts: defaultdict[tuple[int, int], float] = defaultdict(float)  # Summed over frames, for both orders

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start

    def add_step(self, index: int, step: native.FrameReport) -> None:
        """The handle after the last frame adds to the times alone."""
        self._of_step = {name: getattr(step, name) for name in (*_COUNTS, "touches")}
        for name in _COUNTS if index < self._shot.preroll + self._shot.frames else ():
            self.counts[name] += self._of_step[name]
        self.serial_seconds += step.serial_seconds
        for name, seconds in step.stage_seconds.items():
            self.stage_seconds[name] += seconds

    def end_frame(self, index: int, events: Iterable[native.Event], crcs: Mapping[str, int]) -> None:
        frame = self._shot.first_frame - self._shot.preroll + index
        seconds, self._journalled_seconds = self.seconds - self._journalled_seconds, self.seconds
        entry = {"frame": frame, "preroll": index < self._shot.preroll, "seconds": seconds, **self._of_step}
        self._record([{**entry, "events": self._events.named(frame, events), "crcs": crcs}])

    def inherit(self, source: Path, frames: int) -> None:
        """What an earlier bake found on the frames that are kept."""
        self._record(list(islice(journal.read(source), frames)))

    def _record(self, entries: list[dict[str, Any]]) -> None:
        for entry in entries:
            self._events.events += entry["events"]
            for part, other, lift in entry["touches"]:
                self.lifts[part, other] += lift
                self.lifts[other, part] -= lift
        journal.append(self._output, entries)
