"""The bug is told by its text."""

from __future__ import annotations

from dataclasses import dataclass

from harness.model.records import Record
from harness.search.criteria.failure import SameFailure


@dataclass(frozen=True, kw_only=True)
class Matching(SameFailure):
    """A failure whose signature, output or stack matches."""

    pattern: str

    def _is_it(self, record: Record) -> bool:
        return (record.failed or record.obstacle == "not installed") and record.matches(self.pattern)

    def differs(self, record: Record) -> bool:
        return False

    def is_telling(self, record: Record) -> bool:
        return self.shows_bug(record)
