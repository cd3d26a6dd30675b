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
from harness.probe.wakers import ProcessTree, caught_signals

WINDOW_SECONDS = 1.0
GIL_WAITER_NANOSECONDS = 200_000  # CPU per wake-up; a thread that gets the GIL uses far more
GIL_WAITER_WAKEUPS = 10  # it wakes every 5 ms
CALLS = {
    "x86_64": {0: "read", 19: "read", 7: "poll", 271: "ppoll", 232: "epoll", 281: "epoll", 34: "pause"}
    | {61: "wait", 247: "wait", 202: "futex"},
    "aarch64": {63: "read", 65: "read", 73: "ppoll", 22: "epoll", 95: "wait", 260: "wait", 98: "futex"},
}.get(platform.machine(), {})
FUTEX_WAITS = (0, 9)  # FUTEX_WAIT and FUTEX_WAIT_BITSET
FUTEX_PRIVATE = 128
NO_TIMEOUT = 0x80000000  # the sign of an int
# Caught by any Python, by glibc or by a crash handler, so no sign that a program waits to be signalled.
USUAL_SIGNALS = {
    signal.SIGINT,
    signal.SIGCHLD,
    signal.SIGSEGV,
    signal.SIGBUS,
    signal.SIGABRT,
    signal.SIGILL,
    signal.SIGFPE,
}
GLIBC_SIGNALS = {32, 33}


def proves_deadlock(window: Sequence[Sample]) -> bool:
    first, last = window[0], window[-1]
    if last.at - first.at < WINDOW_SECONDS or not last.threads:
        return False
    if any(sample.threads.keys() != last.threads.keys() for sample in window):
        return False
    if not any(sample.asleep for sample in window):
        return False
    lives = {tid: [sample.threads[tid] for sample in window] for tid in last.threads}
    lives = {tid: life for tid, life in lives.items() if any(thread.state != "Z" for thread in life)}
    tree = ProcessTree({life[0].pid for life in lives.values()})
    try:
        return (
            bool(lives)
            and all(
                _frozen(life, tree, is_main=tid in tree.pids) or _waits_for_gil(life) for tid, life in lives.items()
            )
            and not any(_expects_timer(pid) for pid in tree.pids)
        )
    except (OSError, ValueError):
        return False


def _frozen(life: list[Thread], tree: ProcessTree, *, is_main: bool) -> bool:
    thread = life[-1]
    if thread.call is None or any(earlier != thread for earlier in life):
        return False
    pid, (number, first, second, third, fourth) = thread.pid, thread.call[:5]
    name = CALLS.get(number)
    if name == "ppoll" and third == second == 0:
        name = "pause"  # as aarch64 spells it
    match name:
        case "futex":
            untimed = second & 0x7F in FUTEX_WAITS and fourth == 0
            return untimed and (bool(second & FUTEX_PRIVATE) or tree.owns_memory(pid, first))
        case "wait":
            return True
        case "read":  # a socket may have a timeout of its own, which cannot be seen
            return os.readlink(f"/proc/{pid}/fd/{first}").startswith("pipe:")
        case "poll":
            return bool(third & NO_TIMEOUT) and _polls_own(tree, pid, first, second)
        case "ppoll":
            return third == 0 and _polls_own(tree, pid, first, second)
        case "epoll":
            return bool(fourth & NO_TIMEOUT) and tree.owns_epoll(pid, first) and not _awaits_signal(pid)
        case "pause":  # newer Pythons park a thread there if it wants the GIL during finalization
            return not (is_main and _awaits_signal(pid))
    return False


def _polls_own(tree: ProcessTree, pid: int, address: int, count: int) -> bool:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        entries = os.pread(memory.fileno(), 8 * count, address)
    return count > 0 and all(tree.owns_descriptor(pid, entry[0]) for entry in struct.iter_unpack("ihh", entries))


def _awaits_signal(pid: int) -> bool:
    return bool(caught_signals(pid) - USUAL_SIGNALS - GLIBC_SIGNALS)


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
    timers = f"/proc/{pid}/timers"
    return signal.SIGALRM in caught_signals(pid) or (os.path.exists(timers) and bool(read(timers)))
