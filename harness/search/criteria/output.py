"""--same-output: the bug is any output but the good build's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from harness.model.records import Record
from harness.search.criteria.clean_runs import OfCleanRuns
from harness.search.criteria.criterion import GOOD, Judgement


@dataclass(frozen=True, kw_only=True)
class SameOutput(OfCleanRuns):
    """Each is a digest of stdout: the good build's, and those of the bad end."""

    pools = True

    expected: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()

    @property
    def relative(self) -> bool:
        return True

    def judge_run(self, record: Record) -> Judgement | None:
        if record.outcome != "clean":
            return None
        if len(record.outputs) > 1:
            return Judgement("skipped", "whose output differs between two runs of the same build")
        if record.runs < 2:
            return Judgement("skipped", "whose output was seen only once", wants_more=True)
        if len(self.expected) != 1:
            return Judgement("skipped", "with no steady output of a good build to compare with")
        return GOOD if record.outputs == self.expected else Judgement("bad", "its output is not the good build's")

    def differs(self, record: Record) -> bool:
        """Two wrong outputs may be two bugs."""
        if record.outcome != "clean":
            return super().differs(record)
        return bool(self.wrong) and self.shows_bug(record) and record.outputs != self.wrong

    def with_baseline(self, record: Record) -> Self:
        return replace(self, expected=record.outputs)

    def with_bad_end(self, failures: Sequence[Record]) -> Self:
        return replace(super().with_bad_end(failures), wrong=failures[0].outputs)
