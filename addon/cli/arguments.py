"""The command line's grammar."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..parameters.groups import SCENE


def _path(text: str) -> Path:
    return Path(os.path.abspath(text))  # noqa: PTH100 - Blender keeps symlinks in its paths, so we do too.


def _frames(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(-?\d+)\.\.(-?\d+)", text)
    if not match or int(match[1]) > int(match[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 1..48 or -20..79")
    return int(match[1]), int(match[2])


def _threads(text: str) -> int:
    if not text.isdecimal() or not SCENE["threads"].accepts(int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {SCENE['threads'].legal}")
    return int(text)


def _file_options(in_blender: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("blend", metavar="SHOT.blend", type=_path, nargs="?" if in_blender else None)
    add("--scene", metavar="NAME", help="the scene to use; by default the one that the file opens on")
    add("--cache-dir", metavar="DIR", type=_path, help="keep the take here, not in the scene's cache directory")
    add("--trust-scripts", action="store_true", help="run the file's Python drivers")
    return parser


def _shot_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("--frames", metavar="A..B", type=_frames, help="these frames, in place of the scene's range")
    add("--only", metavar="OBJECT", action="append", help="bake this object, and freeze those that are not named")
    add("--set", metavar="NAME.PARAMETER=VALUE", action="append", default=[], help="such as Dress.cloth.bend=1e-5")
    return parser


def _solver_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("--threads", metavar="N", type=_threads, help="solver threads; 0 uses every allowed core")
    add("--restart", action="store_true", help="ignore what is cached (every bake starts over at present)")
    add("--json", action="store_true", help="end standard output with the report, on one line")
    return parser


def parse(argv: Sequence[str], *, in_blender: bool) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="supple", description="Cloth and flesh for Blender.")
    parser.set_defaults(frames=None, set=[], threads=None, save_as=None, json=False)
    add_command = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    file, shot, solver = _file_options(in_blender), _shot_options(), _solver_options()

    demo = add_command("demo", help="build a sample shot, bake it and render a picture")
    demo.add_argument("--out", metavar="DIR", type=_path, default="supple-demo", help="by default %(default)s")
    bake = add_command("bake", parents=[file, shot, solver], help="sample and solve a file's scene")
    export = add_command("export", parents=[file, shot], help="sample only, into a folder")
    solve = add_command("solve", parents=[solver], help="solve an exported shot; needs no Blender")
    attach = add_command("attach", parents=[file], help="play a solved shot's caches in the file")
    for command in (export, solve, attach):
        command.add_argument("folder", metavar="DIR", type=_path)
    for command in (bake, attach):
        command.add_argument(
            "--save-as", metavar="PATH", type=_path, help="write this file, and leave SHOT.blend alone"
        )

    words = list(argv)
    while "--frames" in words[:-1]:  # argparse would take a negative range for an option.
        at = words.index("--frames")
        words[at : at + 2] = [f"--frames={words[at + 1]}"]
    return parser.parse_args(words)
