"""The benchmark's results for the scenes of tests/characters, which are measured against Supple's own `skirt`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from benchmark_tables import Run, table

SCENES = ("dress", "long", "capsules")


@dataclass
class Character:
    shot: str
    supple: Run  # Only the key `skipped`, where third-party data is missing
    unpinched: Run | None = None  # The same shot with room for the cloth

    @property
    def was_baked(self) -> bool:
        return "skipped" not in self.supple

    @property
    def faults(self) -> list[str]:
        return [fault for run in (self.supple, self.unpinched or {}) for fault in run.get("faults", ())]

    @property
    def pinch_cost(self) -> float | None:
        """The slowest frame, over the mean frame of the shot without the pinch."""
        if self.unpinched is None:
            return None
        return float(self.supple["slowest_frame_seconds"] / self.unpinched["mean_frame_seconds"])

    def cost_against(self, skirt: Run) -> float | None:
        return _vertex_seconds(self.supple) / _vertex_seconds(skirt) if self.was_baked else None

    def as_json(self, skirt: Run) -> dict[str, Any]:
        return asdict(self) | {"cost_against_skirt": self.cost_against(skirt), "pinch_cost": self.pinch_cost}


def _vertex_seconds(run: Run) -> float:
    return float(run["wall_seconds_per_frame"] / run["vertices"])


def character_tables(characters: Sequence[Character], skirt: Run) -> str:
    baked = [each for each in characters if each.was_baked]
    notes = [f"Skipped, {each.shot}: {each.supple['skipped']}" for each in characters if not each.was_baked]
    notes += [
        f"The slowest frame of {each.shot} costs {each.pinch_cost:.1f}x the mean frame without the pinch."
        for each in baked
        if each.pinch_cost
    ]
    notes += [f"Warning, {each.shot}: {warning}" for each in baked for warning in each.supple["warnings"]]
    notes += [f"FAILED, {each.shot}: {fault}" for each in baked for fault in each.faults]
    return "\n\n".join(filter(None, [table([_row(each, skirt) for each in baked]), "\n".join(notes)]))


def _row(character: Character, skirt: Run) -> dict[str, str]:
    run = character.supple
    return {
        "Scene": character.shot,
        "Vertices": str(run["vertices"]),
        "Frames": str(run["frames"]),
        "Supple s/frame": f"{run['wall_seconds_per_frame']:.3f}",
        "Solver alone": f"{run['solve_seconds_per_frame']:.3f}",
        "Worker's peak MB": f"{run['peak_memory_bytes'] / 1e6:.0f}",
        "Cost per vertex, against skirt": f"{character.cost_against(skirt):.2f}x",
    }
