"""The cores and memory that this process may use."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mstcluster.errors import UserError

CGROUP, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
TRIVIAL_BYTES = 1 << 25


def available_cores() -> int:
    """Count the cores that this process may run on, within any CPU quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for folder in _control_groups("cpu"):
        match _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                cores = min(cores, math.ceil(quota / period))
    return cores


def available_memory() -> int:
    """Return the bytes this process can still allocate, within a container's or a shell's limit."""
    import psutil

    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available]
    for folder in _control_groups("memory"):
        limits = _numbers(folder, "memory.max", "memory.limit_in_bytes")
        room += [limit - used.rss for limit in limits]
    if cap := address_space_limit():
        room.append(cap - used.vms)
    return max(0, min(room))


def address_space_limit() -> int | None:
    if sys.platform != "linux":
        return None
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return cap if cap > 0 else None


def require_memory(size: float, name: str, fix: str) -> None:
    if size > TRIVIAL_BYTES and size > (free := available_memory()):
        raise UserError(
            f"{name} is too big for the {free / 1e9:.1f} GB of memory that is free. {fix}"
        )


def _control_groups(controller: str) -> list[Path]:
    """List our cgroup and all above it, since a limit at any level binds."""
    folders = []
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top = CGROUP / controller if controllers else CGROUP
                ours = PurePosixPath(path.lstrip("/"))
                folders += [top / level for level in (ours, *ours.parents)]
    return folders


def _numbers(folder: Path, *names: str) -> list[int]:
    """Read the numbers in whichever of these files exist, passing over `max` and `-1`."""
    words = []
    for name in names:
        with suppress(OSError):
            words += (folder / name).read_text().split()
    return [int(word) for word in words if word.isdigit()]
