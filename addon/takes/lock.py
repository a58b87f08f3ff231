"""Keeps two processes from writing one take. The system frees the lock when its holder dies."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import SuppleError

if sys.platform == "win32":
    import msvcrt

    def _take_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _take_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def held(path: Path) -> Iterator[None]:
    with path.open("ab") as file:
        try:
            _take_lock(file.fileno())
            busy = not path.exists()  # Its last holder removed it just now, and a third may hold a new one.
        except OSError as error:
            busy = error.errno in (errno.EAGAIN, errno.EACCES)  # Some network drives have no locks at all.
        if busy:
            raise SuppleError(f'Another bake is writing to "{path.parent}". Wait for it, or stop it.')
        try:
            yield
        finally:
            with suppress(OSError):  # Windows cannot remove an open file; a free one does no harm.
                path.unlink()
