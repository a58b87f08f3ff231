"""What the system allows this process, and what it has used."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path


def allowed_cores() -> int:
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
        with suppress(OSError, ValueError):  # A container's quota. It reads "max" when there is none.
            quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
            cores = min(cores, math.ceil(quota / period))
    return cores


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
