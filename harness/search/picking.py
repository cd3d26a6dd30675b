"""Which builds to try for a failure, and which of the failures is the user's bug.

Builds are tried newest first, since a script fails on old ones for reasons of its own. A crash or a hang is taken at
once. An error may be the repro's own mistake, so it is taken once some build, older or newer, has run clean. A tool's
diagnostic may only say that the input has gone out of date, so any crash or hang in the history comes before it.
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


def pick(newest_first: Sequence[Record], judge: Judge, *, described: bool, is_whole: bool = False) -> Pick | None:
    """If the bug is `described`, by options, a header or a run of the user's own, whatever shows it is sure.

    The records are of all the builds that were to be tried if `is_whole`. Until then, a crash may yet come.
    """
    error: int | None = None
    has_passed = False
    for index, record in enumerate(newest_first):
        ruling = judge.rule(record)
        if ruling.is_bad or ruling.differs:
            if described or record.outcome != "error":
                return Pick(index, sure=True)
            if error is None:
                error = index
        elif record.outcome == "clean":
            has_passed = True
        if error is not None and has_passed and not newest_first[error].verdict.diagnostic:
            return Pick(error, sure=True)
    return None if error is None else Pick(error, sure=has_passed and is_whole)
