"""The benchmark's results for a jumping body as flesh, whole and with only its belly painted."""

from dataclasses import dataclass
from typing import Any

from benchmark_tables import Run, table

CREATURES = ("body", "belly")
ELEMENT_SIZE = 0.03  # m, for both: between the sizes that each would choose


@dataclass
class Creatures:
    runs: dict[str, Run]  # One has only the key `skipped`, where third-party data is missing.
    flesh: Run  # The yardstick

    @property
    def baked(self) -> dict[str, Run]:
        return {name: run for name, run in self.runs.items() if "skipped" not in run}

    @property
    def faults(self) -> list[str]:
        body = self.baked.get("body")
        return ["the body crosses itself"] if body and body["most_crossings"] else []

    def belly_share(self, seconds: str = "solve_seconds_per_frame") -> float | None:
        runs = self.baked
        return float(runs["belly"][seconds] / runs["body"][seconds]) if len(runs) == len(CREATURES) else None

    def as_json(self) -> dict[str, Any]:
        costs = {name: self._cost(run) for name, run in self.baked.items()}
        return {"runs": self.runs, "cost_against_flesh": costs, "belly_share": self.belly_share()}

    def tables(self) -> str:
        notes = [f"Skipped, {name}: {run['skipped']}" for name, run in self.runs.items() if "skipped" in run]
        if share := self.belly_share():
            with_sampling = self.belly_share("wall_seconds_per_frame")
            notes.append(f"The belly costs {share:.2f} of the body in the solver, and {with_sampling:.2f} in all.")
        notes += [f"FAILED: {fault}" for fault in self.faults]
        rows = [self._row(name, run) for name, run in self.baked.items()]
        return "\n\n".join(filter(None, [table(rows), "\n".join(notes)]))

    def _cost(self, run: Run) -> float:
        return _tetrahedron_seconds(run) / _tetrahedron_seconds(self.flesh)

    def _row(self, name: str, run: Run) -> dict[str, str]:
        return {
            "Scene": name,
            "Tetrahedra": str(sum(run["elements"].values())),
            "Frames": str(run["frames"]),
            "Supple s/frame": f"{run['wall_seconds_per_frame']:.3f}",
            "Solver alone": f"{run['solve_seconds_per_frame']:.3f}",
            "Worker's peak MB": f"{run['peak_memory_bytes'] / 1e6:.0f}",
            "Cost per tetrahedron, against flesh": f"{self._cost(run):.2f}x",
        }


def _tetrahedron_seconds(run: Run) -> float:
    return float(run["solve_seconds_per_frame"] / sum(run["elements"].values()))
