"""File habits that shots and takes share."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from .errors import SuppleError

T = TypeVar("T")


def safe_name(text: str, identity: str | None = None) -> str:
    """A short file name that recalls `text` and is legal on every system.

    The suffix keeps apart names that differ only in case or in the characters that were dropped.
    """
    readable = re.sub(r"[^\w]+", "_", text).encode()[:48].decode(errors="ignore").strip("_")
    suffix = hashlib.sha256((text if identity is None else identity).encode(errors="surrogatepass")).hexdigest()[:8]
    return f"{readable or 'unnamed'}-{suffix}"


def checksum(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def link_or_copy(source: Path, target: Path) -> None:
    """Finished files never change in place, so two takes can share one."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, dirs_exist_ok=True, copy_function=lambda a, b: link_or_copy(Path(a), Path(b)))


def flush_to_disk(path: Path) -> None:
    """Or a power cut could leave a rename done and the contents lost. Not every file system can."""
    with suppress(PermissionError), path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def writing_to(folder: Path, cure: str) -> Iterator[None]:
    """Turn a refusal by the file system into advice."""
    try:
        yield
    except OSError as error:
        raise SuppleError(f'Cannot write to "{folder}": {error.strerror or error}. {cure}') from error


def write_document(path: Path, version: int, content: Mapping[str, Any]) -> None:
    """Write versioned JSON, whole or not at all."""
    partial = path.with_name(path.name + ".partial")
    partial.write_text(json.dumps({"version": version, **content}, indent=1, allow_nan=False), encoding="utf-8")
    flush_to_disk(partial)
    partial.replace(path)


def read_document(path: Path, version: int, parse: Callable[[dict[str, Any]], T], cure: str) -> T:
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
        found = content["version"]
        if found > version:
            raise SuppleError(f'"{path}" has format {found}, but this Supple reads up to {version}. Update Supple.')
        del content["version"]
        return parse(content)
    except OSError as error:
        raise SuppleError(f'Cannot read "{path}": {error.strerror}. {cure}') from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise SuppleError(f'"{path}" is damaged ({error!r}). {cure}') from error
