"""Applies the command line's settings to a scene, in a way that can be undone."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack

import bpy
from bpy.types import ID, PropertyGroup, Scene

from ..errors import SuppleError
from ..parameters import groups
from ..parameters.declaration import Group, Link, Parameter, Value
from ..scene import properties


def apply(scene: Scene, options: Namespace, undo: ExitStack) -> bool:
    """Returns whether that changed what the file plays, which cannot be undone."""
    before = _stack_settings(scene)
    values: dict[str, Value] = {}
    if options.frames:
        values |= {"use_frame_range": True, "frame_start": options.frames[0], "frame_end": options.frames[1]}
    if options.threads is not None:
        values["threads"] = options.threads
    if options.cache_dir:
        values["cache_directory"] = str(options.cache_dir)
    groups.SCENE.check(scene.name, values)
    for name, value in values.items():
        _assign(scene.supple, groups.SCENE[name], value, undo)
    for assignment in options.set:
        _apply_assignment(scene, assignment, undo)
    return _stack_settings(scene) != before


def _stack_settings(scene: Scene) -> list[Value]:
    simulated = (obj for obj in scene.objects if obj.supple.kind in groups.CACHED_KINDS)
    return [value for obj in simulated for value in (obj.name_full, obj.supple.state, obj.supple.triangulate)]


def _targets(scene: Scene) -> Iterator[tuple[str, str, Group, PropertyGroup]]:
    """Each group that can be set, as its prefix on the command line, its owner's name, and where it is stored."""
    for obj in scene.objects:
        yield f"{obj.name}.", obj.name, groups.OBJECT, obj.supple
        for group in groups.NESTED:
            yield f"{obj.name}.{group.attribute}.", obj.name, group, getattr(obj.supple, group.attribute)
        for group in groups.LISTED:
            for index, entry in enumerate(getattr(obj.supple, group.attribute)):
                yield f"{obj.name}.{group.attribute}[{index}].", obj.name, group, entry
    for prefix in ("scene", scene.name):
        yield f"{prefix}.", scene.name, groups.SCENE, scene.supple


def _apply_assignment(scene: Scene, assignment: str, undo: ExitStack) -> None:
    """Names may hold dots and equals signs, so the text is matched against what exists, not split."""
    near = [target for target in _targets(scene) if assignment.startswith(target[0])]
    for prefix, owner, group, settings in near:
        name, equals, text = assignment.removeprefix(prefix).partition("=")
        for parameter in (parameter for parameter in group if equals and parameter.name == name):
            try:
                value = parameter.parse(text)
            except ValueError:
                value = text
            group.check(owner, {name: value})
            return _assign(settings, parameter, value, undo)
    if not near:
        cure = "Write OBJECT.PARAMETER=VALUE, such as Dress.cloth.bend=1e-5."
        raise SuppleError(f'--set {assignment}: "{scene.name}" has no such object. {cure}')
    prefix, _, group, _ = max(near, key=lambda target: len(target[0]))
    names = ", ".join(parameter.name for parameter in group)
    raise SuppleError(f"--set {assignment}: no such parameter. Write {prefix}NAME=VALUE, with one of {names}.")


def _assign(settings: PropertyGroup, parameter: Parameter, value: Value, undo: ExitStack) -> None:
    stored = properties.stored_name(parameter)
    if parameter.name not in properties.CHANGE_THE_STACK:  # Undoing one of these would stop the bake from playing.
        if not settings.is_property_set(stored):  # Some defaults hold only while the value was never set.
            undo.callback(settings.property_unset, stored)
        undo.callback(setattr, settings, stored, getattr(settings, stored))
    setattr(settings, parameter.name, _block(parameter, str(value)) if isinstance(parameter, Link) else value)


def _block(link: Link, name: str) -> ID | None:
    block = {"Object": bpy.data.objects, "Material": bpy.data.materials}[link.block].get(name)
    if name and block is None:
        raise SuppleError(f'--set {link.name}={name}: the file has no {link.block.lower()} "{name}". Check the name.')
    return block
