"""Lets runs start only while there are cores and memory for them, and no run that they would collide with."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness.model.repros import Repro
from harness.system import machine
from harness.system.child import check_interrupted
from harness.system.waits import waiting_for

SMALLEST_RUN = 100_000_000
A_CORE = "a free core"


@dataclass(eq=False)
class Slot:
    """The room that one run has.

    It is `in_turn` if no other run that takes turns may be under way, and `alone` if no other at all. It has
    `overlapped` once any other run was under way at the same time.
    """

    name: str
    confined: bool
    alone: bool
    changed: threading.Condition
    memory: int = 0
    idle: bool = False
    in_turn: bool = False
    overlapped: bool = False

    def set_idle(self, idle: bool) -> None:
        with self.changed:
            if self.idle != idle:
                self.idle = idle
                self.changed.notify_all()


class Capacity:
    """The cores and the memory that runs share.

    `jobs` runs may be busy at once, and `most` may be under way if the rest are idle, as a hung one is.
    """

    def __init__(self, jobs: int, memory: int, most: int | None = None) -> None:
        self.jobs, self.memory, self.most = jobs, memory, most or jobs
        self._running: list[Slot] = []
        self._peaks: dict[str, int] = {}
        self._taking_turns: set[tuple[str, bool]] = set()
        self._changed = threading.Condition()

    @classmethod
    def of_machine(cls, jobs: int | None) -> Capacity:
        return cls(jobs or machine.cores(), machine.free_memory() * 4 // 5, jobs or 2 * machine.cores())

    @contextmanager
    def slot(self, repro: Repro, *, confined: bool = False, alone: bool = False) -> Iterator[Slot]:
        """Waits until the run fits. One that would not fit even alone still runs, alone."""
        slot = Slot(repro.name, confined, alone, self._changed)
        with self._changed, waiting_for(A_CORE) as wait:
            while True:
                slot.memory = max(SMALLEST_RUN, repro.memory_mb * 10**6, self._peaks.get(repro.name, 0))
                if not (lacking := self._lacking(slot)):
                    break
                wait.what = lacking
                self._changed.wait(0.2)
                check_interrupted()
            slot.in_turn = self._takes_turns(slot)
            for other in self._running:
                other.overlapped = slot.overlapped = True
            self._running.append(slot)
        try:
            yield slot
        finally:
            with self._changed:
                self._running.remove(slot)
                self._changed.notify_all()

    def _lacking(self, new: Slot) -> str | None:
        """What a new run must wait for, if anything."""
        if not self._running:
            return None
        if new.alone:
            return "the other runs to end, to run alone"
        if any(slot.alone for slot in self._running):
            return "a run that must be alone"
        if self._takes_turns(new) and any(map(self._takes_turns, self._running)):
            return "a run that it would collide with"
        if sum(not slot.idle for slot in self._running) >= self.jobs or len(self._running) >= self.most:
            return A_CORE
        if new.memory + sum(slot.memory for slot in self._running) > self.memory:
            return "free memory"
        return None

    def _takes_turns(self, slot: Slot) -> bool:
        return (slot.name, slot.confined) in self._taking_turns

    def take_turns(self, repro: Repro, wanted: bool, *, confined: bool = False) -> None:
        """Whether this repro's runs must wait for each other, and for those of any other that does."""
        with self._changed:
            if wanted:
                self._taking_turns.add((repro.name, confined))
            else:
                self._taking_turns.discard((repro.name, confined))
            self._changed.notify_all()

    def saw(self, repro: Repro, peak_mb: int) -> None:
        self._peaks[repro.name] = max(self._peaks.get(repro.name, 0), peak_mb * 10**6)
