"""The `supple` command, on its own or as `blender --command supple`."""

import signal
import sys
from collections.abc import Sequence

from ..errors import BakeFailedError, BakeStoppedError, SuppleError
from . import arguments, commands
from .console import Console


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    return _run(sys.argv[1:] if argv is None else argv, in_blender=False)


def main_in_blender(argv: Sequence[str]) -> int:
    """The same, where Blender has opened the .blend file already."""
    return _run(argv, in_blender=True)


def _run(argv: Sequence[str], *, in_blender: bool) -> int:
    try:
        options = arguments.parse(argv, in_blender=in_blender)
    except SystemExit as usage:  # After --help or a usage error
        return int(usage.code or 0)
    console = Console()
    try:
        return commands.run(options, console)
    except (BakeStoppedError, KeyboardInterrupt):
        console.say("Stopped. Finished frames are kept, and the last finished bake is untouched.")
        return 128 + (console.signal_number or signal.SIGINT)
    except SuppleError as error:
        console.say(f"Error: {error}")
        return 1 if isinstance(error, BakeFailedError) else 2
