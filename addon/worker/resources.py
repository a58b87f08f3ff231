"""What the system allows this process, and what it has used."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def allowed_cores() -> int:
    if sys.platform == "linux":
        return min([len(os.sched_getaffinity(0)), *quotas(_MEMBERSHIP, _MOUNT)])
    return os.cpu_count() or 1


def free_memory_bytes() -> int | None:
    """With swap. None where the system does not say, as on any but Linux."""
    with suppress(OSError, ValueError, LookupError):
        lines = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
        free = 1024 * (int(lines["MemAvailable:"]) + int(lines["SwapFree:"]))
        return min([free, *memory_limits(_MEMBERSHIP, _MOUNT)])
    return None


def _settings(membership: Path, mount: Path, controller: str, old: tuple[str, ...], new: str) -> Iterator[list[int]]:
    """Of each control group round this process, as a container or a scheduler sets them, in version 1 or 2."""
    with suppress(OSError, ValueError):
        for _, controllers, group in (line.split(":", 2) for line in membership.read_text().splitlines()):
            if controllers and controller not in controllers.split(","):
                continue
            own = Path(group.lstrip("/"))
            for folder in (mount / controllers / each for each in (own, *own.parents)):
                with suppress(OSError, ValueError):  # With no limit it reads "max" or -1.
                    names = old if controllers else (new,)
                    yield [int(word) for name in names for word in (folder / name).read_text().split()]


def quotas(membership: Path, mount: Path) -> Iterator[int]:
    """In cores."""
    found = _settings(membership, mount, "cpu", ("cpu.cfs_quota_us", "cpu.cfs_period_us"), "cpu.max")
    return (math.ceil(each[0] / each[1]) for each in found if len(each) == 2 and each[0] > 0)


def memory_limits(membership: Path, mount: Path) -> Iterator[int]:
    return (
        limit
        for each in _settings(membership, mount, "memory", ("memory.limit_in_bytes",), "memory.max")
        for limit in each
    )


if sys.platform == "win32":
    import ctypes

    def peak_memory_bytes() -> int:
        counters = (ctypes.c_size_t * 9)()  # PROCESS_MEMORY_COUNTERS: two 32-bit fields, then PeakWorkingSetSize
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(ctypes.c_void_p(-1), counters, ctypes.sizeof(counters))
        return int(counters[1])

elif sys.platform == "linux":

    def peak_memory_bytes() -> int:
        # Not ru_maxrss, which starts at the size of the Blender that forked us.
        with suppress(OSError, IndexError):
            return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
        return 0

else:
    import resource

    def peak_memory_bytes() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
