"""What the system allows this process, and what it has used."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def allowed_cores() -> int:
    if sys.platform == "linux":
        return min([len(os.sched_getaffinity(0)), *quotas(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))])
    return os.cpu_count() or 1


def quotas(membership: Path, mount: Path) -> Iterator[int]:
    """The cores that each control group round this process allows, as a container or a scheduler sets them."""
    with suppress(OSError, ValueError):
        for _, controllers, group in (line.split(":", 2) for line in membership.read_text().splitlines()):
            if controllers and "cpu" not in controllers.split(","):
                continue
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)  # Version 1, or 2
            own = Path(group.lstrip("/"))
            for folder in (mount / controllers / each for each in (own, *own.parents)):
                with suppress(OSError, ValueError):  # With no quota it reads "max" or -1.
                    quota, period = (int(word) for name in names for word in (folder / name).read_text().split())
                    if quota > 0:
                        yield math.ceil(quota / period)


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
