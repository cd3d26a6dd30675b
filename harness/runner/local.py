"""Measures many cells on this machine."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.runner.prefetch import Prefetcher
from harness.system.threads import in_parallel

INSTALLERS = 2  # threads beyond the running cells, so that the next environments are ready in time


@dataclass(frozen=True)
class Local:
    """This machine, as a place where cells are measured.

    `jobs` is how many runs can be busy at once. `watch` is entered for as long as a cell is under way.
    """

    prefetcher: Prefetcher
    jobs: int
    watch: Callable[[Cell], AbstractContextManager[object]] = nullcontext

    def measure(self, cells: Sequence[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
        """One record for each cell, as they come. It is an earlier one where that will do."""
        self.prefetcher.resolve(cells)
        return in_parallel(lambda cell: pool(self._run(cell, Repeat(runs), reuse=True)), cells, self.jobs + INSTALLERS)

    def run(
        self, requests: Sequence[tuple[Cell, Repeat]], *, reuse: bool = False
    ) -> Iterator[tuple[int, list[Record]]]:
        """Each request's number and records, as they come. They are real runs, unless it may `reuse` stored ones."""
        numbers = range(len(requests))
        return in_parallel(lambda n: self._run(*requests[n], reuse=reuse), numbers, self.jobs + INSTALLERS)

    def _run(self, cell: Cell, repeat: Repeat, *, reuse: bool = False) -> list[Record]:
        with self.watch(cell):
            return self.prefetcher.run(cell, repeat, reuse=reuse)
