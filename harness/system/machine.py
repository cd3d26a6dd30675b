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
    """Bytes that new processes can use, within a container's limit if there is one."""
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)


def cache_dir(chosen: Path | None) -> Path:
    from platformdirs import user_cache_path

    return Path(chosen or os.environ.get("REPRO_MATRIX_CACHE_DIR") or user_cache_path("repro-matrix")).absolute()


def cache_budget(chosen: int | None) -> int:
    if chosen is not None:
        return chosen
    return parse_size(os.environ.get("REPRO_MATRIX_CACHE_BUDGET") or DEFAULT_CACHE_BUDGET)
