"""Runs one bake of the benchmark in a process of its own."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmark_tables import Run

ROOT = Path(__file__).resolve().parents[2]
WITH_SUPPLE = "tests/shots/with_supple.py"


class RunFailedError(Exception):
    pass


def run(label: str, *arguments: str, **environment: str) -> Run:
    """Run Python in the checkout, and return the report that it prints among Blender's own output."""
    print(f"==> {label}", file=sys.stderr, flush=True)
    command, variables = [sys.executable, *arguments], os.environ | environment
    process = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True, check=False)
    reports = [line for line in process.stdout.splitlines() if line.startswith("{")]
    if process.returncode < 0 or not reports:
        raise RunFailedError(f"{process.stdout}{process.stderr}error: {label} failed with status {process.returncode}")
    report: Run = json.loads(reports[-1])
    return report


def size_of(options: argparse.Namespace) -> list[str]:
    return [f"--scale={options.scale}"] + ([f"--frames={options.frames}"] if options.frames else [])
