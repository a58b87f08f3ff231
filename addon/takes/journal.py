"""The worker's account of each frame, one JSON object a line: the progress feed, the diagnostics and the checksums."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .check import JOURNAL

__all__ = ["JOURNAL", "Tail", "append", "read"]


def append(folder: Path, entries: Iterable[Mapping[str, Any]]) -> None:
    with (folder / JOURNAL).open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in entries)


def read(folder: Path) -> Iterator[dict[str, Any]]:
    """The frames, up to the first that a crash or a full disk cut off."""
    with suppress(OSError, ValueError, TypeError), (folder / JOURNAL).open("rb") as file:
        for entry in map(json.loads, file):
            if not {"frame", "preroll", "seconds", "events", "touches", "crcs"} <= set(entry):
                return
            yield entry


class Tail:
    def __init__(self, folder: Path) -> None:
        self._path, self._offset = folder / JOURNAL, 0

    def new_entries(self) -> list[dict[str, Any]]:
        try:
            with self._path.open("rb") as file:
                file.seek(self._offset)
                *lines, _unfinished = file.read().split(b"\n")
        except FileNotFoundError:
            return []
        self._offset += sum(len(line) + 1 for line in lines)
        entries = []
        for line in lines:
            with suppress(ValueError):  # A full disk can cut a line off, and take the next.
                entries.append(json.loads(line))
        return entries
