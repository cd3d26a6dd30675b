"""What the criteria for bugs that exit 0 have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import unified_diff
from typing import Self

from harness.model.records import Record
from harness.search.criteria.criterion import Criterion, Judgement, otherwise
from harness.search.criteria.failure import SameFailure

DIFFERENCE_LINES = 24


@dataclass(frozen=True, kw_only=True)
class OfCleanRuns(SameFailure):
    """A run that fails outright is the bug too, until the bad end has shown that the bug is not that."""

    failures_count: bool = True
    known_failures: Criterion | None = None

    @abstractmethod
    def judge_run(self, record: Record) -> Judgement | None:
        """None for a run that this criterion has nothing to say about."""

    def judge(self, record: Record) -> Judgement:
        own = self.judge_run(record)
        if own is None and not self.failures_count:
            return self.known_failures.judge(record) if self.known_failures and record.failed else otherwise(record)
        return own or super().judge(record)

    def is_telling(self, record: Record) -> bool:
        return self.shows_bug(record) and self.judge_run(record) is not None

    def differs(self, record: Record) -> bool:
        return self.judge_run(record) is None and super().differs(record)

    def without_failures(self, but: Criterion | None = None) -> Self:
        return replace(self, failures_count=False, known_failures=but)

    def with_bad_end(self, failures: Sequence[Record]) -> Self:
        outright = tuple(record for record in failures if self.judge_run(record) is None)
        return replace(self, references=outright, failures_count=bool(outright))

    def with_good_end(self, record: Record) -> Self:
        return self

    def difference(self, good: Record, bad: Record) -> str | None:
        stream = "stdout" if good.stdout != bad.stdout else "stderr"
        texts = (getattr(record, stream).splitlines() for record in (good, bad))
        lines = list(unified_diff(next(texts), next(texts), f"{stream}, good", f"{stream}, bad", n=1, lineterm=""))
        cut = ["[... cut ...]"] if len(lines) > DIFFERENCE_LINES else []
        return "\n".join(line[:200] for line in [*lines[:DIFFERENCE_LINES], *cut]) or None
