"""Supple's place in an object's modifier stack.

One Mesh Cache modifier marks the simulation: what is above feeds it, and what is below acts on the result. With
Triangulate on, two helpers stand just above it. One holds the first frame, and the other splits that mesh's faces,
so that the split never changes.

Blender adds each new modifier last. A rig that lands below the simulation in that way counts as above it, and is
moved there when the bake plays.
"""

from collections.abc import Iterator

from bpy.types import Modifier, Object, Scene

from ..parameters.groups import CACHED_KINDS
from ..takes.manifest import CACHE_SUFFIX, REST_SUFFIX
from . import nodes

_CACHE, _REST, _TRIANGLES = "Supple", "Supple Rest", "Supple Triangles"
_HELPERS = {_REST: "MESH_CACHE", _TRIANGLES: "NODES"}
_POSING = ("ARMATURE", "HOOK")  # They work on any mesh, so they can pass other modifiers.
_BOUND = ("MESH_CACHE", "MESH_SEQUENCE_CACHE", "MESH_DEFORM", "SURFACE_DEFORM")  # They fit only the mesh that they get.
_DEFORMING = (
    *_POSING,
    *_BOUND,
    *("CAST", "CLOTH", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE"),
    *("SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOFT_BODY", "WARP", "WAVE"),
)


def cache_modifier(obj: Object) -> Modifier | None:
    """Found by its id once the artist has renamed it."""
    caches = (modifier for modifier in obj.modifiers if modifier.type == "MESH_CACHE")
    return next(
        (each for each in caches if each.name == _CACHE or each.persistent_uid == obj.supple.modifier_uid), None
    )


def has_file(cache: Modifier) -> bool:
    """A file's first save makes every path relative, and turns an empty one into "//../../"."""
    return bool(cache.filepath.endswith(CACHE_SUFFIX))


def _helpers(obj: Object) -> list[Modifier]:
    return [modifier for modifier in obj.modifiers if _HELPERS.get(modifier.name) == modifier.type]


def ours(obj: Object) -> list[Modifier]:
    cache = cache_modifier(obj)
    return [*_helpers(obj), *([cache] if cache else [])]


def is_playing(obj: Object) -> bool:
    """Whether the stack is as `lift_rig` and `arrange` leave it for an object that has a cache."""
    enabled = [modifier for modifier in ours(obj) if modifier.show_viewport and modifier.show_render]
    count, place = 1 + len(_HELPERS) * _triangulates(obj), _place(obj)
    return len(enabled) == count and enabled == obj.modifiers[: place + 1][-count:] and not stray_rig(obj)


def _place(obj: Object) -> int:
    """Where the simulation is, or would be put: last, except that cloth is never the two skins of a Solidify."""
    if cache := cache_modifier(obj):
        return int(obj.modifiers.find(cache.name))
    for index, modifier in enumerate(obj.modifiers):
        if modifier.use_pin_to_last or (modifier.type == "SOLIDIFY" and obj.supple.kind == "CLOTH"):
            return index
    return len(obj.modifiers)


def above(obj: Object) -> list[Modifier]:
    """The modifiers that feed the simulation."""
    own = ours(obj)
    return [modifier for modifier in obj.modifiers[: _place(obj)] if modifier not in own] + stray_rig(obj)


def only_deforms(modifier: Modifier) -> bool:
    return modifier.type in _DEFORMING


def _below(obj: Object) -> list[Modifier]:
    own = ours(obj)
    return [modifier for modifier in obj.modifiers[_place(obj) :] if modifier not in own]


def stray_rig(obj: Object) -> list[Modifier]:
    """What stands below the simulation but must feed it, or the pins would miss it and it would deform the result."""
    movable = [modifier for modifier in _below(obj) if not modifier.use_pin_to_last]
    strays: list[Modifier] = []
    all_above_too = False
    for modifier in reversed(movable):
        needs_its_mesh = modifier.type in _BOUND or (modifier.type == "MIRROR" and bool(strays))  # It swaps .L and .R.
        all_above_too |= needs_its_mesh and modifier.show_viewport
        if all_above_too or (modifier.type in _POSING and modifier.show_viewport):
            strays.insert(0, modifier)
    return strays


def from_library(obj: Object, modifier: Modifier) -> bool:
    """An override cannot move or remove such a modifier: the next load would undo that."""
    return bool(obj.override_library and modifier.is_override_data)


def lift_rig(obj: Object) -> None:
    for modifier in stray_rig(obj):
        if not from_library(obj, modifier):
            _move(obj, modifier, _place(obj))
    arrange(obj)


def _triangulates(obj: Object) -> bool:
    """Blender lets nothing change the faces above a Multires or a Soft Body."""
    return bool(obj.supple.triangulate) and not any(each.type in ("MULTIRES", "SOFT_BODY") for each in _below(obj))


def has_memory(modifier: Modifier) -> bool:
    """Whether its result depends on the frames before, as that of a simulation zone does."""
    simulates = modifier.type in ("CLOTH", "SOFT_BODY", "DYNAMIC_PAINT") or (
        modifier.type == "NODES" and modifier.bakes
    )
    return bool(simulates and modifier.show_viewport)


def may_change_weights(modifier: Modifier) -> bool:
    return bool(modifier.type.startswith(("VERTEX_WEIGHT", "NODES", "DYNAMIC_PAINT", "DATA_TRANSFER")))


def arrange(obj: Object) -> None:
    """Make the stack agree with the object's settings."""
    if obj.type != "MESH" or not obj.is_editable:
        return
    settings = obj.supple
    if settings.kind not in CACHED_KINDS:
        for modifier in ours(obj):
            _remove(obj, modifier)
        return
    cache = cache_modifier(obj) or _add_cache(obj)
    playing = has_file(cache) and settings.state != "OFF"  # With no file, an enabled modifier shows an error.
    _enable(cache, playing)
    if not (playing and _triangulates(obj)):
        for modifier in _helpers(obj):
            _remove(obj, modifier)
        return
    rest, triangles = (_helper_above(obj, name, cache) for name in (_REST, _TRIANGLES))
    rest.cache_format = "PC2"
    triangles.node_group = triangles.node_group or nodes.triangulator()
    set_file(obj, cache.filepath)


def set_file(obj: Object, filepath: str) -> None:
    """Change the path alone, so that a modifier that the artist hid stays hidden."""
    cache = cache_modifier(obj)
    for modifier in ours(obj):
        if modifier.type == "MESH_CACHE":
            modifier.filepath = filepath if modifier == cache else filepath.removesuffix(CACHE_SUFFIX) + REST_SUFFIX


def _add_cache(obj: Object) -> Modifier:
    place = _place(obj)
    cache = _add(obj, _CACHE, "MESH_CACHE")
    cache.cache_format = "PC2"
    obj.supple.modifier_uid = cache.persistent_uid
    _move(obj, cache, place)
    return cache


def _helper_above(obj: Object, name: str, cache: Modifier) -> Modifier:
    helper = next((each for each in _helpers(obj) if each.name == name), None) or _add(obj, name, _HELPERS[name])
    at, cache_at = obj.modifiers.find(helper.name), obj.modifiers.find(cache.name)
    _move(obj, helper, cache_at - (at < cache_at))
    _enable(helper, True)
    return helper


def _add(obj: Object, name: str, kind: str) -> Modifier:
    modifier = obj.modifiers.new(name, kind)
    modifier.show_expanded = modifier.show_in_editmode = False
    return modifier


def _move(obj: Object, modifier: Modifier, index: int) -> None:
    if (at := obj.modifiers.find(modifier.name)) != index:
        obj.modifiers.move(at, index)


def _enable(modifier: Modifier, enabled: bool) -> None:
    modifier.show_viewport = modifier.show_render = enabled


def _remove(obj: Object, modifier: Modifier) -> None:
    if from_library(obj, modifier):
        _enable(modifier, False)
    else:
        obj.modifiers.remove(modifier)


def warnings(scene: Scene, obj: Object) -> Iterator[str]:
    """What would make the drawn or rendered mesh differ from the one that is simulated."""
    if obj.supple.triangulate and not _triangulates(obj):
        cure = "Turn Triangulate off, or move that modifier above."
        yield f'"{obj.name_full}" cannot be triangulated with a Multires or Soft Body below the simulation. {cure}'
    risk, feeding = "A render whose mesh differs from the viewport's will not show the bake.", above(obj)
    for modifier in _below(obj):
        if modifier.type == "MIRROR" and modifier.show_viewport and modifier not in feeding:
            cause = "so only one side is simulated, and its mirror image touches nothing"
            yield f'"{obj.name_full}" has "{modifier.name}" below the simulation, {cause}. Move it above.'
    for modifier in feeding:
        where = f'"{obj.name_full}" has "{modifier.name}" above the simulation'
        if modifier.show_viewport != modifier.show_render:
            place = "the viewport" if modifier.show_viewport else "renders"
            yield f"{where}, enabled only in {place}. {risk} Enable it in both or neither, or move it below."
        elif modifier.show_viewport and modifier.type in ("CLOTH", "SOFT_BODY"):
            yield f"{where}, so Blender's own simulation runs first. Remove it, unless you meant to stack the two."
        elif modifier.show_viewport and modifier.type == "SOLIDIFY" and obj.supple.kind == "CLOTH":
            yield f"{where}, so each of its two skins is simulated as cloth. Move it below."
        elif modifier.show_viewport and (levels := _levels(scene, modifier))[0] != levels[1]:
            cure = "Make the levels equal" + " (Simplify limits them)" * scene.render.use_simplify
            cause = f"at level {levels[0]} in the viewport and {levels[1]} in renders"
            yield f"{where}, {cause}. {risk} {cure}, or move it below."


def _levels(scene: Scene, modifier: Modifier) -> tuple[int, int]:
    if modifier.type == "SCREW":
        return modifier.steps, modifier.render_steps
    if modifier.type not in ("SUBSURF", "MULTIRES"):
        return 0, 0
    viewport, render, limits = modifier.levels, modifier.render_levels, scene.render
    if limits.use_simplify:
        return min(viewport, limits.simplify_subdivision), min(render, limits.simplify_subdivision_render)
    return viewport, render
