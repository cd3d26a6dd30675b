"""The bug is whatever the bad end shows."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Self

from harness.model.records import Record
from harness.search.criteria.criterion import BAD, Criterion, Judgement, otherwise

# A script that is too new or too old for a build fails like this, which is seldom the bug that is sought.
_API_MISSING = re.compile(r"(Import|ModuleNotFound|Attribute|Syntax)Error\b")


@dataclass(frozen=True)
class SameFailure(Criterion):
    """`reference` is the bad end's failure. Until there is one, any failure is the bug."""

    reference: Record | None = None
    errors_are_good: bool = False

    def judge(self, record: Record) -> Judgement:
        return BAD if record.failed and self._is_it(record) else otherwise(record, errors_are_good=self.errors_are_good)

    def _is_it(self, failure: Record) -> bool:
        if self.reference is None:
            return True
        same = (failure.outcome, failure.phase) == (self.reference.outcome, self.reference.phase)
        return same and (failure.outcome != "error" or failure.signature == self.reference.signature)

    def is_telling(self, record: Record) -> bool:
        return self.shows_bug(record) and not _API_MISSING.match(record.signature or "")

    def with_bad_end(self, record: Record) -> Self:
        return replace(self, reference=record)

    def with_good_end(self, record: Record) -> Self:
        bug_is_error = self.reference is not None and self.reference.outcome == "error"
        return replace(self, errors_are_good=record.outcome == "error" and not bug_is_error)
