"""--fail-on and --good-if: the bug is in what a run prints."""

from __future__ import annotations

from dataclasses import dataclass

from harness.model.records import Record
from harness.search.criteria.clean_runs import OfCleanRuns
from harness.search.criteria.criterion import GOOD, Judgement


@dataclass(frozen=True, kw_only=True)
class Printed(OfCleanRuns):
    fail_on: str | None = None
    good_if: str | None = None

    def judge_run(self, record: Record) -> Judgement | None:
        if self.fail_on and record.has_verdict and not record.refusal and record.matches(self.fail_on):
            return Judgement("bad", f"its output matches '{self.fail_on}'")
        if record.outcome != "clean":
            return None
        if self.good_if and (self.good_if in record.missed or not record.matches(self.good_if)):
            return Judgement("bad", f"its output does not match '{self.good_if}'")
        searched = (*record.matched, *record.missed)
        if record.clipped and self.fail_on and self.fail_on not in searched:
            return Judgement("skipped", "whose output was not searched for the pattern")
        return GOOD
