"""`solve_with.py PYTHON SHOT`: say what this process runs on, then solve a shot with a worker that PYTHON starts."""

import json
import os
import sys
from collections import defaultdict

import numpy as np

from supple.cli import main
from supple.worker import native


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


print(json.dumps({"libc": os.confstr("CS_GNU_LIBC_VERSION"), "refusal": refusal()}), flush=True)
sys.executable, shot = sys.argv[1:]
sys.exit(main(["solve", shot, "--json"]))
