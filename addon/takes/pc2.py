"""PC2 point caches, which Blender's Mesh Cache modifier plays."""

import struct
from pathlib import Path
from typing import Any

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


def playable_frames(path: Path) -> int:
    """0 for a file that is missing, cut short or not a cache."""
    try:
        with path.open("rb") as file:
            magic, _, vertices, _, _, frames = _HEADER.unpack(file.read(_HEADER.size))
        whole = magic == _MAGIC and path.stat().st_size >= _HEADER.size + 12 * vertices * frames
    except (OSError, struct.error):
        return 0
    return max(int(frames), 0) if whole else 0
