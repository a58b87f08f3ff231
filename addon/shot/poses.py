"""The animation of every part, as one file that can be read while it grows.

A record is written only when its array differs from the frame before, so a still part costs nothing and a rigid one
costs a matrix. The version in the shot's description covers this file.
"""

import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SuppleError
from .description import CURE, POSES, Shot

_HEADER = struct.Struct("<III")  # Channel, part, and a CRC-32 of those two and the array that follows
_END_OF_FRAME = 0
_CHANNELS = {1: ("points", "<f4"), 2: ("matrix", "<f8"), 3: ("pin_weights", "<f4")}


@dataclass(frozen=True, eq=False)
class Pose:
    points: NDArray[np.float32]  # (n, 3), in the object's own space
    matrix: NDArray[np.float64]  # (3, 4), from there to metres in the world
    pin_weights: NDArray[np.float32] | None = None

    @cached_property
    def world_points(self) -> NDArray[np.float64]:
        return _transform(self.matrix[:, :3], self.points.astype(np.float64)) + self.matrix[:, 3]

    def to_local(self, world_points: NDArray[np.float64]) -> NDArray[np.float64]:
        return _transform(np.linalg.inv(self.matrix[:, :3]), world_points - self.matrix[:, 3])

    def axes(self) -> NDArray[np.float64]:
        """The object's directions as the rows of a rotation, without its scale, shear or mirroring."""
        left, _, right = np.linalg.svd(self.matrix[:, :3])
        rows: NDArray[np.float64] = np.ascontiguousarray((left @ right).T)
        rows[2] = np.cross(rows[0], rows[1])
        return rows


def _transform(matrix: NDArray[Any], points: NDArray[np.float64]) -> NDArray[np.float64]:
    # Not `@`: BLAS may start threads, and rounds differently from one processor to the next.
    moved: NDArray[np.float64] = sum(points[:, [axis]] * matrix[:, axis] for axis in range(3))  # type: ignore[assignment]
    return np.ascontiguousarray(moved)


def _record(channel: int, part: int, data: bytes) -> bytes:
    return _HEADER.pack(channel, part, zlib.crc32(data, zlib.crc32(struct.pack("<II", channel, part)))) + data


class PoseWriter:
    def __init__(self, folder: Path) -> None:
        self._path = folder / POSES
        self._path.write_bytes(b"")
        self._written: dict[tuple[int, int], bytes] = {}

    def append(self, poses: Sequence[Pose]) -> None:
        with self._path.open("ab") as file:
            for part, pose in enumerate(poses):
                for channel, (name, dtype) in _CHANNELS.items():
                    array = getattr(pose, name)
                    data = b"" if array is None else array.astype(dtype, copy=False).tobytes()
                    if data != self._written.get((channel, part), b""):
                        self._written[channel, part] = data
                        file.write(_record(channel, part, data))
            file.write(_record(_END_OF_FRAME, 0, b""))


class PoseReader:
    """Reads frames in order. At the end of the file it calls `wait`, which returns whether more may come."""

    def __init__(self, folder: Path, shot: Shot, wait: Callable[[], bool] = lambda: False) -> None:
        self._path, self._shot, self._wait = folder / POSES, shot, wait
        self._offset = 0
        self._poses: dict[int, Pose] = {}
        self._frame = shot.first_frame

    def next_frame(self) -> list[Pose]:
        """One pose for each part. A part that has not changed keeps the same object."""
        changes: dict[int, dict[str, Any]] = {}
        while (header := self._read(_HEADER.size)) != _record(_END_OF_FRAME, 0, b""):
            channel, part, _ = _HEADER.unpack(header)
            if channel not in _CHANNELS or part >= len(self._shot.parts):
                raise self._fault("is damaged")
            name, dtype = _CHANNELS[channel]
            vertices = self._shot.parts[part].vertices
            shape = {"points": (vertices, 3), "matrix": (3, 4), "pin_weights": (vertices,)}[name]
            data = self._read(int(np.prod(shape)) * np.dtype(dtype).itemsize)
            if _record(channel, part, data) != header + data:
                raise self._fault("is damaged")
            changes.setdefault(part, {})[name] = np.frombuffer(data, dtype).reshape(shape).copy()
        try:
            for part, arrays in changes.items():
                self._poses[part] = replace(self._poses[part], **arrays) if part in self._poses else Pose(**arrays)
            poses = [self._poses[part] for part in range(len(self._shot.parts))]
        except (TypeError, KeyError) as error:
            raise self._fault("lacks a part") from error
        self._frame += 1
        return poses

    def _read(self, size: int) -> bytes:
        while not self._path.is_file() or self._path.stat().st_size < self._offset + size:
            if not self._wait():
                raise self._fault("ends early")
        with self._path.open("rb") as file:
            file.seek(self._offset)
            self._offset += size
            return file.read(size)

    def _fault(self, cause: str) -> SuppleError:
        return SuppleError(f'"{self._path}" {cause}, at frame {self._frame}. {CURE}')
