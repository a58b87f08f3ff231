"""Three soft blocks that fall on each other, and the command line that every peer's script has.

A block is the one shape that Supple's grid of tetrahedra fills exactly, so a peer can be given the same ones.
This module needs only NumPy, since each peer has an environment of its own.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FPS, FRAMES = 24, 48
YOUNGS_MODULUS, POISSON_RATIO, DENSITY, DAMPING, FRICTION = 30e3, 0.45, 1000.0, 0.01, 0.4  # SI
_SIZE, _SPACING = np.array([0.24, 0.18, 0.12]), 0.015  # m
_SPLIT = np.array([(0, 3, 5, 6), (1, 0, 3, 5), (2, 0, 3, 6), (4, 0, 5, 6), (7, 3, 5, 6)])  # Corner bits are x, y, z.
_FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


@dataclass(frozen=True)
class Block:
    matrix: np.ndarray  # From its own space to the world
    own_nodes: np.ndarray
    tetrahedra: np.ndarray
    surface: np.ndarray  # The nodes on it
    triangles: np.ndarray  # Indices into `surface`

    @property
    def nodes(self) -> np.ndarray:
        return self.own_nodes @ self.matrix[:3, :3].T + self.matrix[:3, 3]


def element_size(scale: float) -> float:
    """Every side is a whole number of boxes."""
    return 0.06 / max(1, round(0.06 / _SPACING * scale ** (1 / 3)))


def blocks(scale: float = 1.0) -> list[Block]:
    shape = _filled(np.rint(_SIZE / element_size(scale)).astype(int))
    places = (((0, 0, 0.08), 0, 0), ((0.01, 0, 0.25), 40, 6), ((0, 0.01, 0.43), 100, -5))
    return [Block(_matrix(*place), *shape) for place in places]


def _matrix(centre, heading, tilt) -> np.ndarray:
    (c, p), (s, q) = np.cos(np.radians([heading, tilt])), np.sin(np.radians([heading, tilt]))
    matrix = np.identity(4)
    matrix[:3, :3] = np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ np.array([[1, 0, 0], [0, p, -q], [0, q, p]])
    matrix[:3, 3] = centre
    return matrix


def _filled(counts: np.ndarray) -> tuple[np.ndarray, ...]:
    nodes = (np.indices(counts + 1).reshape(3, -1).T / counts - 0.5) * _SIZE
    boxes = np.indices(counts).reshape(3, -1).T
    corners = _SPLIT ^ (boxes.sum(axis=1) % 2)[:, None, None]  # Alternate boxes are mirrored.
    places = [boxes[:, axis, None, None] + (corners >> axis & 1) for axis in range(3)]
    tetrahedra = np.ravel_multi_index(places, counts + 1).reshape(-1, 4)
    inverted = np.linalg.det(nodes[tetrahedra[:, 1:]] - nodes[tetrahedra[:, :1]]) < 0
    tetrahedra[inverted] = tetrahedra[inverted][:, [0, 2, 1, 3]]
    faces = tetrahedra[:, _FACES].reshape(-1, 3)
    _, first, uses = np.unique(np.sort(faces), axis=0, return_index=True, return_counts=True)
    surface, triangles = np.unique(faces[first[uses == 1]], return_inverse=True)
    return nodes, tetrahedra, surface, triangles.reshape(-1, 3)


def run_peer(start: Callable[[list[Block], int], Callable[[], list[np.ndarray]]]) -> None:
    """`start(blocks, steps a frame)` returns a function that solves a frame, and returns each block's nodes.

    Neither setting up nor the first frame is timed, since a peer may compile its kernels then.
    """
    parser = argparse.ArgumentParser()
    parser.add_argument("output", type=Path, help="a .npy file for the surfaces of every frame")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--frames", type=int, default=FRAMES)
    parser.add_argument("--steps", type=int, default=5, help="in a frame")
    options = parser.parse_args()
    scene = blocks(options.scale)
    solve_frame = start(scene, options.steps)
    frames = [[block.nodes for block in scene], solve_frame()]
    began = time.perf_counter()
    frames += [solve_frame() for _ in range(options.frames - 2)]
    seconds = time.perf_counter() - began
    np.save(options.output, np.array(frames)[:, :, scene[0].surface])
    print(json.dumps({"wall_seconds_per_frame": seconds / max(options.frames - 2, 1)}))
