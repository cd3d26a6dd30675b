"""Lets runs start only while there are cores and memory for them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness.model.repros import Repro
from harness.system import machine
from harness.system.child import check_interrupted

SMALLEST_RUN = 100_000_000


@dataclass(eq=False)
class _Run:
    memory: int
    idle: bool = False


class Capacity:
    """`jobs` runs may be busy at once, and `most` may be under way if the rest are idle, as a hung one is."""

    def __init__(self, jobs: int, memory: int, most: int | None = None) -> None:
        self.jobs, self.memory, self.most = jobs, memory, most or jobs
        self._running: list[_Run] = []
        self._peaks: dict[str, int] = {}
        self._changed = threading.Condition()

    @classmethod
    def of_machine(cls, jobs: int | None) -> Capacity:
        return cls(jobs or machine.cores(), machine.free_memory() * 4 // 5, jobs or 2 * machine.cores())

    @contextmanager
    def slot(self, repro: Repro) -> Iterator[Callable[[bool], None]]:
        """Yields a way to say whether the run is idle. One that would not fit even alone still runs, alone."""
        with self._changed:
            while True:
                run = _Run(max(SMALLEST_RUN, repro.memory_mb * 10**6, self._peaks.get(repro.name, 0)))
                if not self._running or self._fits([*self._running, run]):
                    break
                self._changed.wait(0.2)
                check_interrupted()
            self._running.append(run)

        def set_idle(idle: bool) -> None:
            with self._changed:
                if run.idle != idle:
                    run.idle = idle
                    self._changed.notify_all()

        try:
            yield set_idle
        finally:
            with self._changed:
                self._running.remove(run)
                self._changed.notify_all()

    def _fits(self, runs: list[_Run]) -> bool:
        busy = sum(not run.idle for run in runs)
        return busy <= self.jobs and len(runs) <= self.most and sum(run.memory for run in runs) <= self.memory

    def saw(self, repro: Repro, peak_mb: int) -> None:
        self._peaks[repro.name] = max(self._peaks.get(repro.name, 0), peak_mb * 10**6)
