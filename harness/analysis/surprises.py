"""Compares what was measured with what a repro's header expects."""

from __future__ import annotations

from collections.abc import Sequence

from harness.judge import Judge, known_judge
from harness.judge.failures import is_as_expected
from harness.model.records import FAILURES, Record
from harness.model.repros import Expectation, Repro


def surprise(repro: Repro, record: Record, judge: Judge | None = None) -> str | None:
    """What is unexpected about a record, if anything. A record with no verdict surprises nobody."""
    expected = [expectation for expectation in repro.expectations if expectation.covers(record)]
    ruling = (judge or known_judge(repro)).rule(record)
    if ruling.word:  # bad by its criterion, which a header expects as the outcome `clean`
        if any("clean" in expectation.outcomes for expectation in expected):
            return None
        return f"{'different' if expected else 'new'} failure: {ruling.reason}"
    if record.failed:
        return _surprise_in_failure(record, expected)
    if ruling.is_good and expected and not _may_pass(expected):
        return f"known failure has gone: expected {_wanted(expected)}, and it ran well"
    return None


def _surprise_in_failure(record: Record, expected: Sequence[Expectation]) -> str | None:
    got = f"{record.label} in phase {record.verdict.phase} ({record.verdict.signature})"
    if not expected:
        return f"new failure: {got}"
    allowed = {outcome for expectation in expected for outcome in expectation.outcomes}
    some_run_differs = any(outcome in FAILURES and outcome not in allowed for outcome in record.measures.counts)
    if some_run_differs or not any(is_as_expected(record, expectation) for expectation in expected):
        return f"different failure: expected {_wanted(expected)}, and got {got}"
    if "clean" in record.measures.counts and not _may_pass(expected):
        return f"known failure is now flaky: {got}"
    return None


def _wanted(expected: Sequence[Expectation]) -> str:
    return "; or ".join(map(str, expected))


def _may_pass(expected: Sequence[Expectation]) -> bool:
    return any(expectation.flaky for expectation in expected)
