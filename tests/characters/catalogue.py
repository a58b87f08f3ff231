"""Every named scene: how it is built, and what it must show."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import capsules, demands, dress, gltf, judge, long_shot, makehuman, pillow
from .demands import Demand
from .outfit import Outfit, empty_file, save, set_timing
from .recording import Recording
from .verdict import Verdict


class Scene(NamedTuple):
    build: Callable[[float], Outfit]  # From a multiplier of the vertex count, which third-party garments ignore
    demands: tuple[Demand, ...]


_WORN = (demands.stays_on, demands.no_tangle_is_left)
_FREED = (*_WORN, demands.nothing_crosses(range(1, 2)), demands.outside_the_body(0))
_TANGLED = (demands.tangles_are_told, demands.nothing_is_flung)
_RELEASED = range(capsules.PARTED + judge.RELEASE_FRAMES, capsules.FRAMES.stop)
_DRESS_GAP = 0.002  # m

SCENES = {
    "pillow": Scene(
        pillow.build,
        (
            demands.sewn_shut(),
            demands.nothing_crosses(range(1, 49)),
            demands.without_excuse(judge.STRETCH),
            demands.pillow_is_plump,
        ),
    ),
    "dress": Scene(
        dress.flat,
        (demands.sewn_shut(_DRESS_GAP), demands.nothing_crosses(range(1, 73)), demands.dress_is_on_the_shoulders),
    ),
    "tangled_dress": Scene(dress.tangled, (*_TANGLED, demands.tangles_do_not_grow, demands.dress_is_on_the_shoulders)),
    "t_shirt": Scene(
        makehuman.t_shirt,
        (*_TANGLED, demands.stays_on, demands.nothing_crosses(range(24, 49)), demands.outside_the_body(23)),
    ),
    "suit": Scene(makehuman.suit, _FREED),
    "tights": Scene(makehuman.layers, (*_FREED, demands.layers_are_in_order)),
    "walk_skirt": Scene(partial(gltf.cesium_man, skirt=True, shirt=False), (*_WORN, demands.pins_are_exact)),
    "walk_shirt": Scene(partial(gltf.cesium_man, skirt=False, shirt=True), (*_WORN, demands.no_edge_is_torn)),
    "walk": Scene(partial(gltf.cesium_man, skirt=True, shirt=True), _WORN),
    "walk_4x": Scene(partial(gltf.cesium_man, skirt=True, shirt=True, speed=4), _WORN),
    "cape": Scene(gltf.fox, _WORN),
    "capsules": Scene(
        capsules.build, (demands.no_edge_is_torn, demands.nothing_crosses(_RELEASED), demands.sheet_hangs_free)
    ),
    "capsules_apart": Scene(
        partial(capsules.build, overlap=-0.02), (demands.nothing_crosses(capsules.FRAMES), demands.sheet_hangs_free)
    ),
    "long": Scene(
        long_shot.build, (*_WORN, demands.enters_at_speed, demands.still_when_seated, demands.skirt_comes_free)
    ),
}


def build(name: str, folder: Path, scale: float = 1.0, frames: int | None = None) -> Outfit:
    """Replace the open file with a scene that is ready to bake; `frames` keeps only that many from its start."""
    empty_file()
    save(folder / f"{name}.blend")  # So that a scene can put a library beside itself
    outfit = SCENES[name].build(scale)
    outfit = replace(outfit, frames=outfit.frames[:frames])
    set_timing(outfit)
    return outfit


def unmet(name: str, recording: Recording, verdict: Verdict) -> list[str]:
    """The faults against the scene's own demands, which need all of its frames."""
    if judge.NOT_FINITE in verdict.failed:
        return []
    return [fault for demand in SCENES[name].demands for fault in demand(recording, verdict)]
