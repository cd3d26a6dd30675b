"""--fail-on and --good-if: the bug is in what a run prints."""

from __future__ import annotations

from dataclasses import dataclass

from harness.judge.criteria.criterion import Criterion
from harness.judge.ruling import GOOD, Ruling
from harness.model.judging import Judging
from harness.model.records import Record


def printed(judging: Judging) -> Printed | None:
    return Printed(judging.fail_on, judging.good_if) if judging.fail_on or judging.good_if else None


@dataclass(frozen=True)
class Printed(Criterion):
    """A criterion by which a run is bad if it prints `fail_on`, or does not print `good_if`."""

    fail_on: str | None
    good_if: str | None

    def rule(self, record: Record) -> Ruling | None:
        reached_code = record.has_verdict and not record.verdict.refusal
        if self.fail_on and reached_code and record.matches(self.fail_on):
            return Ruling("bad", f"its output matches '{self.fail_on}'")
        if record.outcome != "clean":
            return None
        if self.good_if and (self.good_if in record.evidence.missed or not record.matches(self.good_if)):
            return Ruling("bad", f"its output does not match '{self.good_if}'")
        # A long output is not kept whole, so a pattern that is newer than the run may be in the part that was cut.
        searched = (*record.evidence.matched, *record.evidence.missed)
        if record.evidence.clipped and self.fail_on and self.fail_on not in searched:
            return Ruling("skipped", "whose output was not searched for the pattern")
        return GOOD
