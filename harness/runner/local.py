"""Measures many cells on this machine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

from harness.model.records import Record
from harness.model.repros import Cell
from harness.runner.measurer import Measurer

A = TypeVar("A")
B = TypeVar("B")
INSTALLERS = 2  # threads beyond the running cells, so that the next environments are ready in time


def in_parallel(function: Callable[[A], B], items: Iterable[A], threads: int) -> Iterator[tuple[A, B]]:
    """Results as they come. Items start in order, and only `threads` of them are in hand at once."""
    waiting = iter(items)
    running: dict[Future[B], A] = {}
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            running |= {pool.submit(function, item): item for item in islice(waiting, threads - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        pool.shutdown(wait=False)


def measure_here(measurer: Measurer, cells: list[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
    """Resolving is mostly waiting for the index, so it goes ahead of the cells."""
    for cell in {cell.environment: cell for cell in cells}.values():
        measurer.resolve_ahead(cell)
    threads = measurer.observer.capacity.jobs + INSTALLERS
    return in_parallel(lambda cell: measurer.measure(cell, runs), cells, threads)
