"""The life of a take: a bake grows in a folder beside it, and replaces it only when complete."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import SuppleError
from ..files import link_or_copy, link_tree
from . import checkpoints, lock, manifest
from .check import UNFINISHED
from .manifest import MANIFEST

_FOLDERS = (manifest.SHOT, checkpoints.FOLDER)


@dataclass(frozen=True)
class Take:
    folder: Path

    @classmethod
    def of(cls, folder: Path) -> "Take":
        """The take that a folder is, or was meant to become."""
        return cls(folder.parent / folder.name.partition(UNFINISHED)[0])

    @classmethod
    def all_in(cls, home: Path) -> list["Take"]:
        """The finished ones."""
        return [cls(path.parent) for path in home.glob(f"*/{MANIFEST}") if UNFINISHED not in path.parent.name]

    @property
    def finished_at(self) -> int:
        """In nanoseconds; 0 if it is not."""
        with suppress(OSError):
            return (self.folder / MANIFEST).stat().st_mtime_ns
        return 0

    @property
    def finished(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    def unfinished(self) -> list[Path]:
        """Folders of bakes that are running or did not finish, oldest first."""
        try:
            found = [path for path in self.folder.parent.iterdir() if path != self.folder and Take.of(path) == self]
            return sorted(found, key=lambda path: path.stat().st_mtime)
        except OSError:
            return []

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Every change is made under this. Folders that it made and that stay empty are removed again."""
        made = [folder for folder in self.folder.parents if not folder.exists()]
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with lock.held(self.folder.with_name(self.folder.name + ".lock")):
                yield
        finally:
            with suppress(OSError):
                for folder in made:
                    folder.rmdir()

    def complete_but_unmoved(self) -> list[Path]:
        """What a promotion that was interrupted leaves."""
        return [folder for folder in self.unfinished() if (folder / MANIFEST).is_file()]

    def mend(self) -> None:
        for folder in self.complete_but_unmoved()[-1:]:
            with suppress(SuppleError):  # If its manifest is damaged, the last take stays.
                self.promote(folder)

    def begin(self) -> Path:
        """Make the folder for a new bake. Of those that were cut off, only the latest are kept to go on from."""
        self.mend()
        earlier = self.unfinished()
        for folder in set(earlier[:-1]) - set(list(filter(checkpoints.indices, earlier))[-2:]):
            shutil.rmtree(folder, ignore_errors=True)
        folder = self.folder.with_name(self.folder.name + UNFINISHED + secrets.token_hex(3))
        for name in _FOLDERS:
            (folder / name).mkdir(parents=True)
        return folder

    def promote(self, folder: Path) -> None:
        """Rename a complete bake's files into the take. Safe to repeat after an interruption."""
        names = manifest.read(folder).checksums
        self.folder.mkdir(exist_ok=True)
        (self.folder / MANIFEST).unlink(missing_ok=True)  # While old and new files are mixed, nothing vouches for them.
        for name in names:
            if (folder / name).exists():
                (folder / name).replace(self.folder / name)
        for name in _FOLDERS:
            if (folder / name).exists():
                shutil.rmtree(self.folder / name, ignore_errors=True)
                (folder / name).replace(self.folder / name)
        for stale in self.folder.iterdir():
            if stale.name not in names and stale.suffix in manifest.SUFFIXES:
                stale.unlink()
        (folder / MANIFEST).replace(self.folder / MANIFEST)
        self.discard_unfinished()

    def adopt(self, source: Path) -> None:
        """Become a copy of the complete bake in `source`."""
        names = [*manifest.read(source).checksums, MANIFEST]
        folder = self.begin()
        try:
            for name in (name for name in _FOLDERS if (source / name).is_dir()):
                link_tree(source / name, folder / name)
            for name in names:
                link_or_copy(source / name, folder / name)
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self.promote(folder)

    def discard_unfinished(self, keep: Path | None = None) -> None:
        for folder in self.unfinished():
            if folder != keep:
                shutil.rmtree(folder, ignore_errors=True)

    def delete(self) -> None:
        if not self.folder.parent.is_dir():
            return
        with self.locked():
            self.discard_unfinished()
            if self.folder.exists():
                shutil.rmtree(self.folder)
        with suppress(OSError):
            self.folder.parent.rmdir()
            self.folder.parents[1].rmdir()
