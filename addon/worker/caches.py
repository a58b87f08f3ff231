"""Writes the PC2 files of a take."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..errors import BakeFailedError
from ..files import link_or_copy
from ..geometry import riding
from ..geometry.arrays import Floats
from ..shot.description import Shot
from ..shot.layouts import Layout
from ..shot.poses import Pose
from ..takes import manifest, pc2


class Caches:
    def __init__(self, shot: Shot, layouts: Sequence[Layout], folder: Path, output: Path) -> None:
        self._shot, self._layouts, self._output = shot, layouts, output
        self._writers: dict[Path, pc2.Writer] = {}
        for name in shot.frozen_files:
            link_or_copy(folder / name, output / name)

    @property
    def paths(self) -> list[Path]:
        return [*self._writers, *(self._output / name for name in self._shot.frozen_files)]

    def append(self, index: int, simulated: Mapping[int, Floats], poses: Sequence[Pose]) -> None:
        """Add the frame that is `index` after the first of the pre-roll."""
        shot, placed = self._shot, dict(simulated)
        for at, part in enumerate(shot.parts):
            if part.follows is not None:
                leader = simulated[part.follows] if part.follows in simulated else poses[part.follows].world_points
                placed[at] = _follow(self._layouts[at], leader, self._layouts[part.follows])
        frame = {at: poses[at].to_local(points) for at, points in placed.items()}
        for at, points in frame.items():
            if not np.isfinite(points).all():  # Blender would play it without a word.
                name = shot.parts[at].name
                raise BakeFailedError(f'"{name}" reached a position that is not finite. Try less extreme settings.')
        for at, points in frame.items():
            if index == shot.preroll:
                self._writer(at, manifest.REST_SUFFIX).append(self._layouts[at].split_points)
            if index >= shot.preroll:
                self._writer(at, manifest.CACHE_SUFFIX).append(points)
            elif at in simulated:
                self._writer(at, manifest.PREROLL_SUFFIX).append(points)

    def _writer(self, at: int, suffix: str) -> pc2.Writer:
        shot, part = self._shot, self._shot.parts[at]
        path = (self._output / manifest.cache_name(part.name)).with_suffix(suffix)
        if path not in self._writers:
            first = shot.first_frame - shot.preroll * (suffix == manifest.PREROLL_SUFFIX)
            self._writers[path] = pc2.Writer(path, part.vertices, first)
        return self._writers[path]


def _follow(layout: Layout, leader: Floats, leader_layout: Layout) -> Floats:
    spots = riding.Spots(layout.follow_triangles, layout.follow_shares)
    return riding.ride(leader, leader_layout.triangles, spots, layout.follow_offsets)
