"""Which of a list's items bring something about when they run in one process, such as a failure at exit. Pure.

`shows` runs some of the items, always in the list's order. It must be true of the whole list, and false of none.
Halves are tried by themselves, so finding one cause among N items takes about 2 log N runs, and 2 N items in all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

Shows = Callable[[Sequence[str]], bool]


def one_cause(items: Sequence[str], shows: Shows) -> list[str]:
    """Items that are enough together, and of which each is needed."""
    if len(items) <= 1:
        return list(items)
    for half in reversed(_halves(items)):  # a test's neighbours are the likelier
        if shows(half):
            return one_cause(half, shows)
    return _from_both(items, shows)


def every_cause(items: Sequence[str], shows: Shows) -> Iterator[list[str]]:
    """Each item that is enough by itself. Where none is, some that are enough together."""
    if len(items) <= 1:
        yield list(items)
        return
    showing = [half for half in _halves(items) if shows(half)]
    for half in showing:
        yield from every_cause(half, shows)
    if not showing:
        yield _from_both(items, shows)


def _from_both(items: Sequence[str], shows: Shows) -> list[str]:
    first, second = _halves(items)
    of_first = one_cause(first, lambda some: shows([*some, *second]))
    return [*of_first, *one_cause(second, lambda some: shows([*of_first, *some]))]


def _halves(items: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    return items[: len(items) // 2], items[len(items) // 2 :]
