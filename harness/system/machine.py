"""What this machine is and has."""

from __future__ import annotations

import os
import platform
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from harness.system.text import parse_size

DEFAULT_CACHE_BUDGET = "25GB"


@cache
def platform_name() -> str:
    return f"{sys.platform}-{platform.machine()}"


@cache
def system_name() -> str:
    """The C library on Linux, where it decides which wheels load. Elsewhere the system's release."""
    return " ".join(platform.libc_ver()).strip() or f"{platform.system()} {platform.release()}"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_memory() -> int:
    """Bytes that new processes can use, within the limit of a container or of a batch job if there is one."""
    import psutil

    return min([int(psutil.virtual_memory().available), *cgroup_limits()])


def cgroup_limits(root: Path = Path("/")) -> list[int]:
    """The memory limits of this process's cgroup and of all above it. Slurm sets one on the job, above its steps."""
    groups = ["0::/", "0:memory:/"]  # a container may see its own group as the top, under whatever name
    with suppress(OSError):
        groups += (root / "proc/self/cgroup").read_text().splitlines()
    limits = []
    for _, controllers, path in (line.split(":", 2) for line in groups):
        if not controllers:
            top, name = root / "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            top, name = root / "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # "max" is no limit
                limits.append(int((top / folder / name).read_text()))
    return limits


def cache_dir(chosen: Path | None) -> Path:
    from platformdirs import user_cache_path

    return Path(chosen or os.environ.get("REPRO_MATRIX_CACHE_DIR") or user_cache_path("repro-matrix")).absolute()


def cache_budget(chosen: int | None) -> int:
    if chosen is not None:
        return chosen
    return parse_size(os.environ.get("REPRO_MATRIX_CACHE_BUDGET") or DEFAULT_CACHE_BUDGET)
