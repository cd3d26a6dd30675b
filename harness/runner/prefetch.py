"""All work that is done ahead of need. Without it every answer would be the same, only later."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from harness.model.builds import Lock
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, Repeat
from harness.runner.measurer import Measurer

T = TypeVar("T")
THREADS = 5  # they mostly wait for the index


class Prefetcher:
    """A pool of threads that resolve locks before they are needed.

    `resolving` is false where resolving downloads wheels, as it does into an archive.
    """

    def __init__(self, measurer: Measurer, *, resolving: bool = True) -> None:
        self._measurer, self._resolving = measurer, resolving
        self._pool = ThreadPoolExecutor(THREADS)

    def start(self, work: Callable[[], T]) -> Future[T]:
        """If it fails, whatever needs it fails too and says why."""
        return self._pool.submit(work)

    def resolve(self, cells: Iterable[Cell]) -> None:
        if self._resolving:
            for cell in {cell.environment: cell for cell in cells}.values():
                self._pool.submit(self._measurer.backend.resolve, cell)

    def run(self, cell: Cell, repeat: Repeat, *, reuse: bool = False) -> list[Record]:
        """As `Measurer.run`, but starts on the likely lock while the index is asked. That counts only if they agree."""
        if likely := self._quietly(self._measurer.backend.likely, cell):
            self.resolve([cell])
            records = self._measurer.run(cell, repeat, likely, reuse=reuse)
            if likely == self._quietly(self._measurer.backend.resolve, cell):
                return records
        return self._measurer.run(cell, repeat, reuse=reuse)

    def _quietly(self, find: Callable[[Cell], Lock | None], cell: Cell) -> Lock | None:
        with suppress(Unavailable, Inconclusive, OSError):
            return find(cell)
        return None
