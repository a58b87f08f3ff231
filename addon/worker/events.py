"""Turns the solver's events, which may repeat on every frame, into one warning for each part and cause."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from .native import Event

_MOST_SPANS = 4
_MESSAGES = {
    "STARTS_TANGLED": "{who} starts tangled on {frames}: {amount:.0f} vertices pass through other surfaces until they "
    "are free. Move the surfaces apart on the first frame.",
    "STRAIN_LIMIT_YIELDED": "{who} was stretched past its Strain Limit on {frames}, to {amount:.1%} at most. "
    "Give it more slack between its pins and colliders, or raise the limit.",
    "COLLIDER_YIELDED": "{who} pinched the simulation on {frames} and gave way by up to {millimetres:.1f} mm, so "
    "surfaces may show through it there. Leave more room in the animation.",
    "PINS_YIELDED": "{who} has pins that fell up to {millimetres:.1f} mm behind their animation on {frames}, to avoid "
    "passing through a surface. Keep the pins clear of other surfaces.",
    "STEP_INCOMPLETE": "{who} was slowed on {frames} to stay free of crossings. Raise Quality, or ease the motion.",
}


class EventLog:
    def __init__(self, part_names: Sequence[str]) -> None:
        self._names = part_names
        self._amounts: dict[tuple[int, str], dict[int, float]] = {}  # By part and kind, then by frame

    def add(self, frame: int, events: Iterable[Event]) -> None:
        for event in events:
            amounts = self._amounts.setdefault((event.part, event.kind), {})
            amounts[frame] = max(event.amount, amounts.get(frame, event.amount))

    def warnings(self) -> list[str]:
        return [
            _MESSAGES[kind].format(
                who=f'"{self._names[part]}"' if part >= 0 else "The simulation",
                frames=describe_frames(sorted(amounts)),
                amount=max(amounts.values()),
                millimetres=1000 * max(amounts.values()),
            )
            for (part, kind), amounts in self._amounts.items()
        ]


def describe_frames(frames: Sequence[int]) -> str:
    runs = [[frame for _, frame in run] for _, run in groupby(enumerate(frames), lambda each: each[1] - each[0])]
    if len(runs) > _MOST_SPANS:
        return f"{len(frames)} frames from {frames[0]} to {frames[-1]}"
    spans = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
    return f"frame {spans}" if len(frames) == 1 else f"frames {spans}"
