"""Which builds to try for a failure, and which of the failures is the user's bug.

Builds are tried newest first, since a script fails on old ones for reasons of its own. A crash or a hang is taken at
once. An error may be only what a fixed crash has become, so it is taken once an older build has run clean.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from harness.judge import Judge
from harness.model.records import Record

T = TypeVar("T")
NEWEST, SPREAD = 14, 12


@dataclass(frozen=True)
class Pick:
    """The record that is taken for the bug. Unless it is `sure`, a failure elsewhere may be a better one."""

    index: int
    sure: bool


def sample(newest_first: Sequence[T]) -> list[T]:
    """The newest builds, and then some that are spread evenly down to the oldest."""
    older = newest_first[NEWEST:]
    if len(older) <= SPREAD:
        return list(newest_first)
    return [*newest_first[:NEWEST], *(older[step * len(older) // SPREAD - 1] for step in range(1, SPREAD + 1))]


def pick(newest_first: Sequence[Record], judge: Judge, *, described: bool) -> Pick | None:
    """If the bug is `described`, by options, a header or a run of the user's own, whatever shows it is sure."""
    error: int | None = None
    passed_since = False
    for index, record in enumerate(newest_first):
        ruling = judge.rule(record)
        shows = ruling.is_bad or ruling.differs
        if shows and (described or record.outcome != "error"):
            # A crash long before an error that was fixed is more likely an old build's own trouble.
            return Pick(error, sure=False) if error is not None and passed_since else Pick(index, sure=True)
        if shows and error is None:
            error = index
        elif record.outcome == "clean":
            if error is not None:
                return Pick(error, sure=True)
            passed_since = True
    return None if error is None else Pick(error, sure=False)
