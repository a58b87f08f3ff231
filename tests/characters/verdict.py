"""What the audit found, and how it is printed."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

_WORST_SHOWN = 3


class Finding(NamedTuple):
    frame: int
    amount: float  # Larger is worse.
    who: str
    place: np.ndarray

    def __str__(self) -> str:
        x, y, z = self.place
        return f"frame {self.frame}, {self.amount:.4g}, {self.who} at ({x:.3f}, {y:.3f}, {z:.3f})"


def describe(check: str, findings: list[Finding]) -> str:
    frames = sorted({finding.frame for finding in findings})
    worst = sorted(findings, key=lambda finding: -finding.amount)[:_WORST_SHOWN]
    return f"{check}: {len(frames)} frames from {frames[0]} to {frames[-1]}; worst: {'; '.join(map(str, worst))}"


@dataclass
class Verdict:
    """Findings by check. `excused` are those that a pinch or the report accounts for."""

    failed: dict[str, list[Finding]] = field(default_factory=dict)
    excused: dict[str, list[Finding]] = field(default_factory=dict)
    # Pairs of triangles that cross, excused or not: in what the solver was given, and by frame
    given_crossings: int = 0
    cloth_crossings: dict[int, int] = field(default_factory=dict)
    collider_crossings: dict[int, int] = field(default_factory=dict)
    # Pairs of objects that crossed away from any pinch in what the solver was given, and those not yet freed, by frame
    tangles: set[tuple[int, int]] = field(default_factory=set)
    tangles_left: dict[int, set[tuple[int, int]]] = field(default_factory=dict)

    def add(self, check: str, finding: Finding, *, excused: bool = False) -> None:
        (self.excused if excused else self.failed).setdefault(check, []).append(finding)

    @property
    def faults(self) -> list[str]:
        return [describe(*each) for each in self.failed.items()]

    @property
    def notes(self) -> list[str]:
        return [describe(*each) for each in self.excused.items()]
