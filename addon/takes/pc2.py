"""PC2 point caches, which Blender's Mesh Cache modifier plays."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_HEADER = struct.Struct("<12siiffi")  # Magic, version, vertices, start, sample rate, frames
_MAGIC = b"POINTCACHE2\0"


class Writer:
    """A file that is playable at every moment: each frame is written before the count that admits it."""

    def __init__(self, path: Path, vertices: int, first_frame: int) -> None:
        self._path, self._vertices, self._first_frame, self._frames = path, vertices, first_frame, 0
        with path.open("xb") as file:
            file.write(self._header())

    def append(self, points: NDArray[Any]) -> None:
        with self._path.open("r+b") as file:
            file.seek(_HEADER.size + 12 * self._vertices * self._frames)
            file.write(points.astype("<f4").tobytes())
            file.flush()
            self._frames += 1
            file.seek(0)
            file.write(self._header())

    def _header(self) -> bytes:
        return _HEADER.pack(_MAGIC, 1, self._vertices, self._first_frame, 1, self._frames)


class Reader:
    """A file that is missing, cut short or not a cache has 0 frames."""

    def __init__(self, path: Path) -> None:
        self._path, self.vertices, self.frames = path, 0, 0
        with suppress(OSError, struct.error), path.open("rb") as file:
            magic, _, vertices, _, _, frames = _HEADER.unpack(file.read(_HEADER.size))
            if magic == _MAGIC and path.stat().st_size >= _HEADER.size + 12 * vertices * frames:
                self.vertices, self.frames = int(vertices), max(int(frames), 0)

    def frame(self, index: int) -> NDArray[np.float32]:
        """The ends hold, as they do in Blender."""
        offset = _HEADER.size + 12 * self.vertices * min(max(index, 0), self.frames - 1)
        return np.fromfile(self._path, "<f4", 3 * self.vertices, offset=offset).reshape(-1, 3)


def playable_frames(path: Path) -> int:
    return Reader(path).frames
