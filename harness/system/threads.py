"""The one way in which work that is waited for runs side by side."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def in_parallel(function: Callable[[A], B], items: Iterable[A], threads: int) -> Iterator[tuple[A, B]]:
    """Results as they come. Items start in order, and only `threads` of them are in hand at once."""
    waiting = iter(items)
    running: dict[Future[B], A] = {}
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            running |= {
                pool.submit(_in_context(function), item): item for item in islice(waiting, threads - len(running))
            }
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        pool.shutdown(wait=False)


def map_parallel(function: Callable[[A], B], items: Sequence[A], threads: int) -> list[B]:
    """Results in the items' order. If one item raises, the others still end first, so none outlives its caller."""
    with ThreadPoolExecutor(max(1, threads)) as pool:
        return list(pool.map(_in_context(function), items))


def _in_context(function: Callable[[A], B]) -> Callable[[A], B]:
    """Another thread's waits are then known to be for the same cell as this one's."""
    context = copy_context()
    return lambda item: context.copy().run(function, item)
