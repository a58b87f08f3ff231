"""The commands that need Blender."""

from argparse import Namespace

from ..api import baking, exchange
from ..demo import production
from ..scene.sampler import Sampler
from .blend_file import BlendFile
from .console import Console


def _bake(options: Namespace, console: Console) -> None:
    file = BlendFile(options)
    with console.watching() as watch:
        sampler = Sampler(file.scene, only=options.only)
        take = file.plan_to_play(sampler.shot)
        console.warn(sampler.shot.warnings)
        report = baking.Bake(file.scene, sampler, take).wait(watch)
        file.save(console)
        console.report(report, as_json=options.json)


def _export(options: Namespace, console: Console) -> None:
    file = BlendFile(options)
    with console.watching() as watch:
        shot = exchange.export(file.scene, options.folder, watch, options.only)
    console.warn(shot.warnings)
    console.say(f'Exported {shot.frames} frames to "{options.folder}".')


def _attach(options: Namespace, console: Console) -> None:
    file = BlendFile(options)
    solved = exchange.read_solved(file.scene, options.folder)
    take = file.plan_to_play(solved.shot)
    with console.watching():
        exchange.attach(file.scene, options.folder, solved, take)
        file.save(console)
    console.warn([*solved.report.warnings, *exchange.unsolved_warnings(file.scene, solved)])
    console.say(f"Attached {solved.report.frames} frames.")


def _demo(options: Namespace, console: Console) -> None:
    scene = production.prepare(options.out)
    with console.watching() as watch:
        console.report(baking.bake(scene, watch), as_json=False)
    console.say("Rendering")
    production.finish(scene, options.out)
    console.say(f'Wrote "{options.out / production.BLEND}" and "{options.out / production.PICTURE}".')


COMMANDS = {"bake": _bake, "export": _export, "attach": _attach, "demo": _demo}
