"""--same-output: the bug is any output but the good build's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

from harness.judge.criteria.criterion import Criterion
from harness.judge.outputs import RUNS_FOR_AN_ORDER
from harness.judge.ruling import GOOD, Ruling
from harness.model.judging import Judging
from harness.model.records import Record


def same_output(judging: Judging) -> SameOutput | None:
    return SameOutput() if judging.same_output else None


@dataclass(frozen=True)
class SameOutput(Criterion):
    """A criterion that compares digests of stdout with those of the good build, which are `expected`.

    `expected_rows` are the digests of the same outputs with their rows sorted.
    """

    least_runs = 2  # one run cannot show that the output is steady

    expected: tuple[str, ...] = ()
    expected_rows: tuple[str, ...] = ()

    @property
    def relative(self) -> bool:
        return True

    def with_baseline(self, record: Record) -> Self:
        return replace(self, expected=record.measures.outputs, expected_rows=record.measures.sorted_outputs)

    def rule(self, record: Record) -> Ruling | None:
        if record.outcome != "clean":
            return None
        if ruling := self._rule_on_rows(record):
            return ruling
        if len(record.measures.outputs) > 1:
            return Ruling("skipped", "whose output differs between two runs of the same build")
        if record.runs < self.least_runs:
            return Ruling("skipped", "whose output was seen only once", wants_more=True)
        if len(self.expected) != 1:
            return Ruling("skipped", "with no steady output of a good build to compare with")
        if record.measures.outputs != self.expected:
            return Ruling("bad", "its output is not the good build's")
        return GOOD

    def _rule_on_rows(self, record: Record) -> Ruling | None:
        """Where either build's rows come in any order, only the rows count."""
        outputs, rows = record.measures.outputs, record.measures.sorted_outputs
        if len(rows) != 1 or len(self.expected_rows) != 1:
            return None
        has_same_rows = rows == self.expected_rows
        if len(outputs) > 1 or len(self.expected) > 1:
            return GOOD if has_same_rows else Ruling("bad", "its rows are not the good build's")
        if has_same_rows and outputs != self.expected and record.runs < RUNS_FOR_AN_ORDER:
            return Ruling("skipped", "whose rows may come in any order", wants_more=True)
        return None

    def is_unlike(self, bad: Record, other: Record) -> bool:
        """Two wrong outputs may be two bugs."""
        if bad.measures.sorted_outputs and other.measures.sorted_outputs:
            return bad.measures.sorted_outputs != other.measures.sorted_outputs
        return bool(other.measures.outputs) and bad.measures.outputs != other.measures.outputs
