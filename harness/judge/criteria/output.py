"""--same-output: the bug is any output but the good build's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

from harness.judge.criteria.criterion import Criterion
from harness.judge.ruling import GOOD, Ruling
from harness.model.judging import Judging
from harness.model.records import Record


def same_output(judging: Judging) -> SameOutput | None:
    return SameOutput() if judging.same_output else None


@dataclass(frozen=True)
class SameOutput(Criterion):
    """A criterion that compares digests of stdout with those of the good build, which are `expected`."""

    least_runs = 2  # one run cannot show that the output is steady

    expected: tuple[str, ...] = ()

    @property
    def relative(self) -> bool:
        return True

    def with_baseline(self, record: Record) -> Self:
        return replace(self, expected=record.measures.outputs)

    def rule(self, record: Record) -> Ruling | None:
        if record.outcome != "clean":
            return None
        if len(record.measures.outputs) > 1:
            return Ruling("skipped", "whose output differs between two runs of the same build")
        if record.runs < self.least_runs:
            return Ruling("skipped", "whose output was seen only once", wants_more=True)
        if len(self.expected) != 1:
            return Ruling("skipped", "with no steady output of a good build to compare with")
        if record.measures.outputs != self.expected:
            return Ruling("bad", "its output is not the good build's")
        return GOOD

    def is_unlike(self, bad: Record, other: Record) -> bool:
        """Two wrong outputs may be two bugs."""
        return bool(other.measures.outputs) and bad.measures.outputs != other.measures.outputs
