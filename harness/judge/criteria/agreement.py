"""--control and --expected-output: the bug is any output but the right one, which takes no good build to know.

A run is compared as it is made, while all its output is at hand (runner/comparing.py). This reads the result.
"""

from __future__ import annotations

from dataclasses import dataclass

from harness.judge.criteria.criterion import Criterion, difference_between
from harness.judge.ruling import GOOD, Ruling
from harness.model.judging import Judging
from harness.model.records import Record


def agreeing(judging: Judging) -> Agreeing | None:
    return Agreeing(judging) if judging.has_right_output else None


@dataclass(frozen=True)
class Agreeing(Criterion):
    """A criterion by which a run must print what is expected, or what its control prints."""

    judging: Judging

    def rule(self, record: Record) -> Ruling | None:
        evidence = record.evidence
        if record.outcome != "clean":
            return None
        if evidence.agreement == "same":
            return GOOD
        if evidence.agreement == "different":
            return Ruling("bad", self._fault)
        return Ruling("skipped", f"whose output could not be compared: {evidence.not_compared or 'it was not asked'}")

    @property
    def _fault(self) -> str:
        if self.judging.control:
            return "its output is not the control's"
        return "its output is not the expected one" if self.judging.expected_output else "it prints the wrong output"

    def difference(self, good: Record, bad: Record) -> str | None:
        if not self.judging.control:
            return super().difference(good, bad)
        return difference_between(bad.evidence.control_output or "", bad.evidence.stdout, "the control", "the repro")
