"""`supple submit`: reads each shot, writes its jobs, and hands them to a farm."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy

from ..errors import SuppleError
from ..farm import jobs, local, openjd, slurm, summary
from ..farm.jobs import Job
from ..files import safe_name, writing_to
from ..scene import cast, locations, world
from .blend_file import BlendFile
from .console import Console


def submit(options: Namespace, console: Console) -> int:
    folder: Path = options.out
    planned = _plan_all(options)
    wanted = [job for job in planned if not job.refusal]
    # One shot that is broken must not hold up a night's work, but with a single shot the artist is told at once.
    if wanted != planned and (not wanted or len({job.shot for job in planned}) == 1):
        refused = next(job for job in planned if job.refusal)
        raise SuppleError(f"{refused.title} cannot be submitted. {refused.refusal}")
    with writing_to(folder, "Pass --out with a folder that you can write to."):
        jobs.write(folder, planned)
        if options.farm == "slurm":
            slurm.write(folder, wanted, options.threads, options.sbatch)
        for job in wanted if options.farm == "openjd" else ():
            openjd.write(folder, job)
    console.warn(f"{job.title} is left out. {job.refusal}" for job in planned if job.refusal)
    if not options.dry_run:
        _run(options, wanted, console)
    if options.dry_run or (options.farm == "slurm" and not options.wait):
        console.say(f'{len(wanted)} jobs are in "{folder}". `supple summary` on that folder tells how they went.')
        return int(len(wanted) < len(planned))
    return console.summarise(summary.write(folder))


def _run(options: Namespace, wanted: Sequence[Job], console: Console) -> None:
    if options.farm == "slurm":
        slurm.submit(options.out, wait=options.wait)
        return
    commands = openjd.commands if options.farm == "openjd" else local.commands
    with console.watching():
        local.run(options.out, wanted, commands, options.jobs, console.say, lambda: bool(console.signal_number))


def _plan_all(options: Namespace) -> list[Job]:
    blends = list(dict.fromkeys(options.blends or filter(None, [locations.open_file()])))
    if not blends:
        raise SuppleError("There is no shot to submit. Name one or more .blend files.")
    if options.farm == "slurm" and not options.dry_run:
        slurm.check_installed()
    if options.farm == "openjd" and not options.dry_run:
        openjd.runner()
    blender, planned = _renderer(options), []
    for blend, variant in ((blend, each) for blend in blends for each in jobs.variants(options.vary)):
        take = " ".join([options.take or "", *variant]).strip() if variant else options.take
        name = safe_name(f"{blend.stem} {take or ''}", repr((str(blend), options.scene, take)))
        job = Job(name, f'"{blend}"' + f" ({take})" * bool(take), str(blend), blender=blender)
        own = Namespace(**{**vars(options), "blend": blend, "take": take, "set": [*options.set, *variant]})
        try:
            planned.append(_plan(job, own))
        except SuppleError as error:
            planned.append(replace(job, refusal=str(error)))
    return planned


def _renderer(options: Namespace) -> str | None:
    """None for the `bpy` module."""
    if options.blender is None:
        return bpy.app.binary_path or None
    if found := shutil.which(options.blender):
        return os.path.abspath(str(found))  # noqa: PTH100 - A link may be what every node has.
    if options.farm == "local":
        raise SuppleError(f"--blender {options.blender}: there is no such program. Check the path.")
    return str(options.blender)  # The farm's nodes may have what this machine lacks.


def _plan(job: Job, options: Namespace) -> Job:
    scene = BlendFile(options).scene
    cast.gather(scene, options.only)
    baked = world.frames(scene)
    shown = baked if options.frames else range(scene.frame_start, scene.frame_end + 1)
    frames = range(max(shown.start, baked.start, 0), min(shown.stop, baked.stop), scene.frame_step)
    if not frames or scene.camera is None:
        lack = "camera. Add one" if frames else "baked frame to render. Check its Start and End"
        raise SuppleError(f'"{scene.name}" has no {lack}.')
    reading = [f"--scene={scene.name}", *["--trust-scripts"] * options.trust_scripts]
    given = {"take": options.take, "cache-dir": options.cache_dir, "threads": options.threads}
    given["frames"] = options.frames and "{}..{}".format(*options.frames)
    baking = [f"--{name}={value}" for name, value in given.items() if value is not None]
    baking += [*(f"--set={each}" for each in options.set), *(f"--only={each}" for each in options.only or ())]
    program = bpy.app.binary_path
    return replace(
        job,
        copy=Path(job.shot).name if options.set or options.frames else None,
        scene=scene.name,
        take_folder=locations.take_folder_name(scene),
        trust_scripts=options.trust_scripts,
        chunks=jobs.chunks(frames, options.chunk),
        supple=[program, "--command", "supple"] if program else [sys.executable, "-P", "-m", "supple"],
        bake=[*reading, *baking],
        verify=reading,
    )
