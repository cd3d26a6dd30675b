"""The one answer to "does this run show the bug?". Each kind of criterion has a file here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from harness.model.judging import Judging
from harness.model.records import Record
from harness.model.repros import Repro
from harness.search.criteria.criterion import Criterion
from harness.search.criteria.expected import Expected
from harness.search.criteria.failure import SameFailure
from harness.search.criteria.figures import Larger, Slower
from harness.search.criteria.output import SameOutput
from harness.search.criteria.pattern import Matching
from harness.search.criteria.printed import Printed

__all__ = ["Criterion", "asked", "baseline_among", "known"]


def asked(match: str | None = None, judging: Judging = Judging()) -> Criterion:
    """For a bug that the user describes with options, or leaves to the bad end to show."""
    if judging.slower_than:
        return Slower(threshold=judging.slower_than)
    if judging.larger_than:
        return Larger(threshold=judging.larger_than)
    if judging.same_output:
        return SameOutput()
    if judging.fail_on or judging.good_if:
        return Printed(fail_on=judging.fail_on, good_if=judging.good_if)
    return Matching(pattern=match) if match else SameFailure()


def known(repro: Repro, seen: Iterable[Record] = (), baseline: Record | None = None) -> Criterion:
    """For the bug that a repro's header describes. `seen` are its records, which stand in for a description."""
    symptoms = tuple(each for each in repro.expectations if not each.unrelated)
    if repro.judging.kinds:
        criterion = asked(judging=repro.judging).without_failures(but=Expected(symptoms) if symptoms else None)
        return criterion.with_baseline(baseline) if baseline else criterion
    crashes = not repro.expectations and any(record.failed and record.outcome != "error" for record in seen)
    return Expected(symptoms, errors_count=not crashes)


def baseline_among(repro: Repro, records: Sequence[Record]) -> Record | None:
    """Of one repro's records in one family on one Python, the one that the others are compared with.

    It is of the build that the user named. Failing that, it has the smallest figure, or else it is the oldest.
    """
    criterion, clean = asked(judging=repro.judging), [record for record in records if record.outcome == "clean"]
    if not criterion.relative:
        return None
    if good := repro.judging.good:
        return next((record for record in clean if record.is_version(good)), None)
    return min(clean, key=lambda record: (criterion.figure(record) or 0, record.order), default=None)
