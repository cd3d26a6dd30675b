"""Proves that nothing in a process tree can ever make progress. docs/verdicts.md gives the rule."""

from __future__ import annotations

import os
import platform
import signal
import struct
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from harness.probe.sampling import Sample, Thread, read

WINDOW_SECONDS = 1.0
GIL_WAITER_NANOSECONDS = 200_000  # CPU per wake-up; a thread that gets the GIL uses far more
GIL_WAITER_WAKEUPS = 10  # it wakes every 5 ms
CALLS = {
    "x86_64": {0: "read", 7: "poll", 19: "read", 61: "wait", 202: "futex", 247: "wait", 271: "ppoll"},
    "aarch64": {63: "read", 65: "read", 73: "ppoll", 95: "wait", 98: "futex", 260: "wait"},
}.get(platform.machine(), {})
FUTEX_WAITS = (0, 9)  # FUTEX_WAIT and FUTEX_WAIT_BITSET


def proves_deadlock(window: Sequence[Sample]) -> bool:
    first, last = window[0], window[-1]
    if last.at - first.at < WINDOW_SECONDS or not last.threads:
        return False
    if any(sample.threads.keys() != last.threads.keys() for sample in window):
        return False
    if not any(sample.asleep for sample in window):
        return False
    lives = [[sample.threads[tid] for sample in window] for tid in last.threads]
    lives = [life for life in lives if any(thread.state != "Z" for thread in life)]
    try:
        return (
            bool(lives)
            and all(_frozen(life) or _waits_for_gil(life) for life in lives)
            and not any(_expects_timer(pid) for pid in {life[0].pid for life in lives})
        )
    except (OSError, ValueError):
        return False


def _frozen(life: list[Thread]) -> bool:
    thread = life[-1]
    if thread.call is None or any(earlier != thread for earlier in life):
        return False
    number, first, second, third, fourth = thread.call[:5]
    match CALLS.get(number):
        case "futex":
            return second & 0x7F in FUTEX_WAITS and fourth == 0
        case "wait":
            return True
        case "read":
            return _is_pipe(thread.pid, first)
        case "poll":
            return bool(third & 0x80000000) and _polls_pipes(thread.pid, first, second)
        case "ppoll":
            return third == 0 and _polls_pipes(thread.pid, first, second)
    return False


def _is_pipe(pid: int, descriptor: int) -> bool:
    return os.readlink(f"/proc/{pid}/fd/{descriptor}").startswith("pipe:")


def _polls_pipes(pid: int, address: int, count: int) -> bool:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        entries = os.pread(memory.fileno(), 8 * count, address)
    return count > 0 and all(_is_pipe(pid, entry[0]) for entry in struct.iter_unpack("ihh", entries))


def _waits_for_gil(life: list[Thread]) -> bool:
    calls = [thread.call for thread in life if thread.call]
    wakeups = life[-1].wakeups - life[0].wakeups
    if not calls or wakeups < GIL_WAITER_WAKEUPS or any(CALLS.get(call[0]) != "futex" for call in calls):
        return False
    if (life[-1].cpu - life[0].cpu) / wakeups >= GIL_WAITER_NANOSECONDS:
        return False
    runtime = _runtime_addresses(life[0].pid)
    return all(call[1] in runtime for call in calls)


def _runtime_addresses(pid: int) -> range:
    """Where `_PyRuntime`, which holds the GIL, lies in a process."""
    program = os.readlink(f"/proc/{pid}/exe")
    for line in Path(f"/proc/{pid}/maps").read_text(errors="surrogateescape").splitlines():
        span, _, offset, _, _, *name = line.split(maxsplit=5)
        path = "".join(name)
        wanted = int(offset, 16) == 0 and (path == program or "/libpython3" in path)
        if wanted and (symbol := _runtime_symbol(path)):
            start = int(span.partition("-")[0], 16) + symbol[0]
            return range(start, start + symbol[1])
    return range(0)


@cache
def _runtime_symbol(path: str) -> tuple[int, int] | None:
    """Its offset from the file's first mapping, and its size."""
    from elftools.elf.elffile import ELFFile
    from elftools.elf.hash import ELFHashSection, GNUHashSection

    with open(path, "rb") as file:
        elf = ELFFile(file)
        base = min(segment["p_vaddr"] for segment in elf.iter_segments("PT_LOAD"))
        for table in elf.iter_sections():
            if isinstance(table, GNUHashSection | ELFHashSection):
                symbol = table.get_symbol("_PyRuntime")
                if symbol and symbol["st_shndx"] != "SHN_UNDEF":
                    return symbol["st_value"] - base, symbol["st_size"]
    return None


def _expects_timer(pid: int) -> bool:
    caught = int(read(f"/proc/{pid}/status").partition("SigCgt:")[2].split()[0], 16)
    timers = f"/proc/{pid}/timers"
    return bool(caught >> (signal.SIGALRM - 1) & 1) or (os.path.exists(timers) and bool(read(timers)))
