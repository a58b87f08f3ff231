"""Chooses the command. Most need Blender, so they are imported late. Each returns its exit status."""

from argparse import Namespace

from .. import register
from ..api import solving
from ..errors import SuppleError
from ..farm import summary
from .console import Console


def run(options: Namespace, console: Console) -> int:
    if options.command == "solve":
        with console.watching() as watch:
            report = solving.solve(options.folder, options.threads, watch, restart=options.restart)
            console.report(report, as_json=options.json)
        return 0
    if options.command == "summary":
        return console.summarise(summary.write(options.folder))
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        cure = f"Install it with `pip install bpy`, or run `blender --command supple {options.command}`."
        raise SuppleError(f"`supple {options.command}` needs Blender's Python module ({error}). {cure}") from error
    from . import blender_commands

    register()
    return blender_commands.COMMANDS[options.command](options, console) or 0
