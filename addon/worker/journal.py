"""The worker's account of each frame, one JSON object a line. It is both the progress feed and the diagnostics."""

import json
from pathlib import Path
from typing import Any

JOURNAL = "journal.jsonl"


def append(folder: Path, **entry: object) -> None:
    with (folder / JOURNAL).open("a", encoding="utf-8") as file:
        file.write(json.dumps(entry) + "\n")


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
        return [json.loads(line) for line in lines]
