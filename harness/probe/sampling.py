"""Snapshots of what every thread in a process tree is doing."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from dataclasses import dataclass

PAGE = os.sysconf("SC_PAGE_SIZE")
IDLE_SECONDS = 0.5
HAS_PROC = os.path.exists("/proc/self/schedstat")


@dataclass(frozen=True)
class Thread:
    """Times are in nanoseconds. `call` is the system call it is blocked in: its number, then its arguments."""

    pid: int
    state: str
    cpu: int
    delay: int = 0
    wakeups: int = 0
    call: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Sample:
    """What a process tree was doing at one moment.

    `threads` is by thread id, and `resident` is bytes by process id.
    """

    at: float
    threads: dict[int, Thread]
    resident: dict[int, int]

    @property
    def asleep(self) -> bool:
        return bool(self.threads) and all(thread.state in "SZ" for thread in self.threads.values())


def read(path: str) -> str:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 14).decode(errors="replace")
    finally:
        os.close(descriptor)


def _stat(folder: str) -> list[str]:
    """The fields after the command's name, which may hold anything."""
    return read(f"{folder}/stat").rpartition(")")[2].split()


def _resident(pid: int) -> int:
    return int(_stat(f"/proc/{pid}")[21]) * PAGE


class Sampler:
    """Samples the descendants of one process. `sees_calls` says whether deadlocks can be proved."""

    def __init__(self, root: int) -> None:
        self.sees_calls = HAS_PROC
        self._root = root
        self._parents: dict[int, int] = {}
        self._first_seen: dict[tuple[int, int], float] = {}

    def sample(self) -> Sample:
        threads: dict[int, Thread] = {}
        resident: dict[int, int] = {}
        at = time.monotonic()
        if not HAS_PROC:
            self._sample_portably(threads, resident)
            return Sample(at, threads, resident)
        for pid in self._descendants():
            with suppress(OSError, IndexError):
                resident[pid] = _resident(pid)
                for tid in os.listdir(f"/proc/{pid}/task"):
                    with suppress(OSError, IndexError, ValueError):
                        threads[int(tid)] = self._thread(pid, f"/proc/{pid}/task/{tid}")
        return Sample(at, threads, resident)

    def _descendants(self) -> list[int]:
        # The root adopts orphans, so no process ever enters or leaves its tree: one look at each is enough.
        alive = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        mine = self._below_root()
        self._parents = {pid: parent for pid, parent in self._parents.items() if pid in alive}
        self._parents |= dict.fromkeys(alive.intersection(mine), self._root)
        for pid in alive - self._parents.keys():
            with suppress(OSError, IndexError):
                self._parents[pid] = int(_stat(f"/proc/{pid}")[1])
        for pid in [
            pid
            for pid, parent in self._parents.items()
            if parent not in (0, self._root) and parent not in self._parents
        ]:
            del self._parents[pid]  # its parent went while we looked, so look again next time
        return sorted(self._below_root())

    def _below_root(self) -> set[int]:
        found: set[int] = set()
        level = {self._root}
        while level := {pid for pid, parent in self._parents.items() if parent in level} - found:
            found |= level
        return found

    def _thread(self, pid: int, folder: str) -> Thread:
        state = _stat(folder)[0]
        cpu, delay, wakeups = map(int, read(f"{folder}/schedstat").split())
        call = None
        if state == "S":
            try:
                words = read(f"{folder}/syscall").split()
                call = tuple(int(word, 0) for word in words) if len(words) > 6 else None
            except (PermissionError, FileNotFoundError):
                self.sees_calls = self.sees_calls and not os.path.exists(folder)
        return Thread(pid, state, cpu, delay, wakeups, call)

    def _sample_portably(self, threads: dict[int, Thread], resident: dict[int, int]) -> None:
        import psutil

        states = {psutil.STATUS_DISK_SLEEP: "D", psutil.STATUS_STOPPED: "T"}
        with suppress(psutil.Error):
            for process in psutil.Process(self._root).children(recursive=True):
                with suppress(psutil.Error):
                    times = process.cpu_times()
                    cpu = int((times.user + times.system) * 1e9)
                    # macOS calls a sleeping process "running", so go by whether it has lately used any time.
                    idle = time.monotonic() - self._first_seen.setdefault((process.pid, cpu), time.monotonic())
                    state = states.get(process.status(), "R" if idle < IDLE_SECONDS else "S")
                    threads[process.pid] = Thread(process.pid, state, cpu)
                    resident[process.pid] = process.memory_info().rss


def proportional_memory(sample: Sample) -> int:
    """Memory with shared pages counted once. Slower than the sum of `resident`."""
    total = 0
    for pid, resident in sample.resident.items():
        try:
            total += int(read(f"/proc/{pid}/smaps_rollup").partition("\nPss:")[2].split()[0]) * 1024
        except (OSError, IndexError):
            with suppress(OSError, IndexError):  # one that has ended since the sample holds nothing
                total += _resident(pid) if HAS_PROC else resident
    return total
