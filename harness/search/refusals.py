"""Refusals have edges too.

A flag or a name comes once and goes once. So where some build accepts the repro, the builds between several that refuse
it in the same words would refuse it too, and need not be installed. Until one accepts it nothing follows, since builds
from before a flag came refuse it just as those from after it went.

`seen` has an entry for each position that was tried: the words of its refusal, or None if it took the repro.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile

from harness.model.records import Record
from harness.search.positions import coarse_to_fine

ALIKE = 3  # refusals in a row that make a stretch

Seen = Mapping[int, str | None]


def refusals_in(records: Mapping[int, Record]) -> dict[int, str | None]:
    """A build that lacks the repro's tool or module refuses it too."""
    seen: dict[int, str | None] = {}
    for position, record in records.items():
        if record.verdict.obstacle in ("no tool", "not installed"):
            seen[position] = record.verdict.reason
        elif record.has_verdict:
            seen[position] = record.gist if record.verdict.refusal else None
    return seen


def between_refusals(seen: Seen) -> set[int]:
    """The positions that have not been seen, and lie within a stretch."""
    if None not in seen.values():
        return set()
    within: set[int] = set()
    for words, group in groupby(sorted(seen), seen.get):
        stretch = list(group)
        if words and len(stretch) >= ALIKE:
            within.update(range(stretch[0], stretch[-1]))
    return within - seen.keys()


def still_to_run(count: int, records: Mapping[int, Record]) -> list[int]:
    spared = between_refusals(refusals_in(records))
    return [position for position in range(count) if position not in records and position not in spared]


def next_in_turn(waiting: Sequence[int], seen: Seen, width: int) -> list[int]:
    """The next `width` of the positions that are `waiting`, which go in order until they meet a stretch."""
    before = [seen[position] for position in sorted(seen) if position < waiting[0]][-ALIKE:]
    if not (len(before) == ALIKE and before[0] and len(set(before)) == 1):
        return list(waiting[:width])
    if None not in seen.values():
        spread = coarse_to_fine(max(*waiting, *seen) + 1)
        return [position for position in spread if position in waiting][:width]
    beyond = min((position for position in seen if position > waiting[0]), default=waiting[-1] + 1)
    unknown = list(takewhile(lambda position: position < beyond, waiting))
    return sorted({unknown[len(unknown) * step // (width + 1)] for step in range(1, width + 1)})
