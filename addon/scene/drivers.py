"""Refuses to sample a pose that is wrong because Blender declined to run the file's Python."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import bpy
from bpy.types import ID, Object

from ..errors import SuppleError

# A driver that reads a scene does not depend on all that is in it, and shading moves nothing.
_NOT_FOLLOWED = ("SCENE", "MATERIAL", "LIBRARY")


def check(objects: Iterable[Object]) -> None:
    if not bpy.app.autoexec_fail:  # It is also set by a text that is merely registered, so it proves nothing alone.
        return
    uses = defaultdict(list)
    for used, users in bpy.data.user_map().items():
        for user in users:
            uses[user].append(used)
    for obj in objects:
        for block in _dependencies(obj, uses):
            for curve in getattr(getattr(block, "animation_data", None), "drivers", ()):
                if not curve.mute and _needs_python(curve.driver):
                    raise SuppleError(
                        f'"{obj.name_full}" depends on a Python driver ({curve.data_path} of "{block.name_full}"), and '
                        "this file's scripts are not allowed to run. If you trust the file, reopen it with Trusted "
                        "Source on, or pass --trust-scripts."
                    )


def _needs_python(driver: bpy.types.Driver) -> bool:
    return bool(driver.type == "SCRIPTED" and not driver.is_simple_expression)


def _dependencies(start: ID, uses: dict[ID, list[ID]]) -> Iterator[ID]:
    seen, waiting = {start}, [start]
    while waiting:
        block = waiting.pop()
        yield block
        new = [used for used in uses[block] if used not in seen and used.id_type not in _NOT_FOLLOWED]
        seen.update(new)
        waiting += new
