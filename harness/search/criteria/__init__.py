"""The one answer to "does this run show the bug?". Each kind of criterion has a file here."""

from __future__ import annotations

from collections.abc import Iterable

from harness.model.records import Record
from harness.model.repros import Repro
from harness.search.criteria.criterion import Criterion
from harness.search.criteria.expected import Expected
from harness.search.criteria.failure import SameFailure
from harness.search.criteria.pattern import Matching

__all__ = ["Criterion", "asked", "known"]


def asked(match: str | None = None) -> Criterion:
    """For a bug that the user describes with options, or leaves to the bad end to show."""
    return Matching(pattern=match) if match else SameFailure()


def known(repro: Repro, seen: Iterable[Record] = ()) -> Criterion:
    """For the bug that a repro's header describes. `seen` are its records, which stand in for a description."""
    crashes = not repro.expectations and any(record.failed and record.outcome != "error" for record in seen)
    return Expected(tuple(each for each in repro.expectations if not each.unrelated), errors_count=not crashes)
