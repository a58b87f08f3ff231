"""Solve an exported shot in this very process, since a worker would start on the system's own C library."""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from supple.takes import manifest
from supple.worker import native
from supple.worker.solve import solve


def refusal():
    """The text of a C++ exception, which has to cross the module's own C++ library."""
    world = native.load().World(gravity=(0, 0, 0), frame_seconds=1, steps_per_second=1, air_density=0, threads=2)
    cloth, contact = defaultdict(lambda: 0.1, model="FELT"), defaultdict(lambda: 0.001)
    try:
        world.add_cloth(np.eye(3), np.array([[0, 1, 2]]), np.eye(3), cloth, contact, 1)
        world.add_pose(0, 0, np.eye(3))
        world.start()
    except ValueError as error:
        return str(error)
    return ""


shot, output = map(Path, sys.argv[1:])
solve(shot, output, 2, lambda: False, lambda: False)
frames = manifest.read(output).report.frames
print(json.dumps({"libc": os.confstr("CS_GNU_LIBC_VERSION"), "frames": frames, "refusal": refusal()}))
