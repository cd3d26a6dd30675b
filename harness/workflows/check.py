"""Compares what was measured with what a repro's header expects. Pure."""

from __future__ import annotations

from harness.model.records import FAILURES, Record
from harness.model.repros import Repro
from harness.search import criteria
from harness.search.criteria import Criterion
from harness.search.criteria.criterion import is_quiet_bug
from harness.search.criteria.expected import Expected


def surprise(repro: Repro, record: Record, criterion: Criterion | None = None) -> str | None:
    """What is unexpected about a record, if anything. A record with no verdict surprises nobody."""
    expected = [expectation for expectation in repro.expectations if expectation.covers(record)]
    criterion = criterion or criteria.known(repro)
    judgement = criterion.judge(record)
    if is_quiet_bug(record, criterion):
        is_known = any("clean" in expectation.outcomes for expectation in expected)
        return None if is_known else f"{'different' if expected else 'new'} failure: {judgement.reason}"
    if not record.has_verdict or (record.outcome == "clean" and judgement.meaning == "skipped"):
        return None
    wanted = "; or ".join(map(str, expected))
    may_pass = any(expectation.flaky for expectation in expected)
    if not record.failed:
        return f"known failure has gone: expected {wanted}, and it ran well" if expected and not may_pass else None
    got = f"{record.label} in phase {record.phase} ({record.signature})"
    if not expected:
        return f"new failure: {got}"
    allowed = {outcome for expectation in expected for outcome in expectation.outcomes}
    others = {outcome for outcome in record.counts if outcome in FAILURES} - allowed
    if others or not Expected(tuple(expected)).shows_bug(record):
        return f"different failure: expected {wanted}, and got {got}"
    return f"known failure is now flaky: {got}" if "clean" in record.counts and not may_pass else None
