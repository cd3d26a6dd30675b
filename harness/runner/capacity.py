"""Lets runs start only while there are cores and memory for them."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from harness.model.repros import Repro
from harness.system import machine
from harness.system.child import check_interrupted

SMALLEST_RUN = 100_000_000


class Capacity:
    def __init__(self, jobs: int, memory: int) -> None:
        self.jobs, self.memory = jobs, memory
        self._running: list[int] = []
        self._peaks: dict[str, int] = {}
        self._changed = threading.Condition()

    @classmethod
    def of_machine(cls, jobs: int | None) -> Capacity:
        return cls(jobs or machine.cores(), machine.free_memory() * 4 // 5)

    @contextmanager
    def slot(self, repro: Repro) -> Iterator[None]:
        """A run that would not fit even alone still gets to run, alone."""
        with self._changed:
            while True:
                need = max(SMALLEST_RUN, repro.memory_mb * 10**6, self._peaks.get(repro.name, 0))
                if not self._running or (len(self._running) < self.jobs and sum(self._running) + need <= self.memory):
                    break
                self._changed.wait(0.2)
                check_interrupted()
            self._running.append(need)
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(need)
                self._changed.notify_all()

    def saw(self, repro: Repro, peak_mb: int) -> None:
        self._peaks[repro.name] = max(self._peaks.get(repro.name, 0), peak_mb * 10**6)
