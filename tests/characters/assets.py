"""Other people's models, which lie beside the checkout and are not part of it."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "assets"


class MissingAssetError(Exception):
    pass


def find(name: str) -> Path:
    path = FOLDER / name
    if not path.is_file():
        raise MissingAssetError(f"{path.name} is third-party data and not part of the repository; put it at {path}")
    return path


class ObjFile:
    """An OBJ file in its own vertex order, with the lines that Blender's importer skips."""

    def __init__(self, name: str) -> None:
        self._lines = [line.split() for line in find(name).read_text().splitlines() if line.strip()]

    def numbers(self, keyword: str) -> np.ndarray:
        return np.array([line[1:] for line in self._lines if line[0] == keyword], dtype=float)

    def faces(self) -> np.ndarray:
        rows = [[corner.partition("/")[0] for corner in line[1:]] for line in self._lines if line[0] == "f"]
        return np.array(rows, dtype=int) - 1


def z_up(points: np.ndarray) -> np.ndarray:
    """Stand up a model whose Y axis is up."""
    return points[:, [0, 2, 1]] * (1, -1, 1)
