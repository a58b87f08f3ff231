"""Draws the benchmark's seconds a frame."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmark_tables import SOLVERS, Comparison

_COLOURS = ("#1f6fb4", "#8fbfe3", "#f2b57a", "#d9731a")


def draw(results: Sequence[Comparison], path: Path) -> None:
    figure = Figure(figsize=(8, 1.2 + 0.8 * len(results)), layout="constrained")
    axes = figure.add_subplot()
    for place, (solver, colour) in enumerate(zip(SOLVERS, _COLOURS, strict=True)):
        runs = {
            row + 0.21 * (place - 1.5): each.runs[solver] for row, each in enumerate(results) if solver in each.runs
        }
        if not runs:
            continue
        seconds = [run["wall_seconds_per_frame"] for run in runs.values()]
        bars = axes.barh(list(runs), seconds, height=0.19, color=colour, label=solver)
        notes = (", crosses" * bool(run["frames_with_crossings"]) for run in runs.values())
        labels = [f"{each:.3f}{note}" for each, note in zip(seconds, notes, strict=True)]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(results)), [each.shot for each in results])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set_xlabel("Seconds a frame")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(SOLVERS), frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "supple"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
