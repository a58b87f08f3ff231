"""Chooses the command. Only `solve` runs without Blender, so the others are imported late."""

from argparse import Namespace

from .. import register
from ..api import solving
from ..errors import SuppleError
from .console import Console


def run(options: Namespace, console: Console) -> None:
    if options.command == "solve":
        with console.watching() as watch:
            console.report(solving.solve(options.folder, options.threads, watch), as_json=options.json)
        return
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        cure = f"Install it with `pip install bpy`, or run `blender --command supple {options.command}`."
        raise SuppleError(f"`supple {options.command}` needs Blender's Python module ({error}). {cure}") from error
    from . import blender_commands

    register()
    blender_commands.COMMANDS[options.command](options, console)
