"""Compares what was measured with what a repro's header expects. Pure."""

from __future__ import annotations

from harness.model.records import FAILURES, Record
from harness.model.repros import Repro
from harness.search.criteria.expected import Expected


def surprise(repro: Repro, record: Record) -> str | None:
    """What is unexpected about a record, if anything. A record with no verdict surprises nobody."""
    if not record.has_verdict:
        return None
    expected = [expectation for expectation in repro.expectations if expectation.covers(record)]
    wanted = "; or ".join(map(str, expected))
    may_pass = any(expectation.flaky for expectation in expected)
    if not record.failed:
        return f"known failure has gone: expected {wanted}, and it ran clean" if expected and not may_pass else None
    got = f"{record.label} in phase {record.phase} ({record.signature})"
    if not expected:
        return f"new failure: {got}"
    allowed = {outcome for expectation in expected for outcome in expectation.outcomes}
    others = {outcome for outcome in record.counts if outcome in FAILURES} - allowed
    if others or not Expected(tuple(expected)).shows_bug(record):
        return f"different failure: expected {wanted}, and got {got}"
    return f"known failure is now flaky: {got}" if "clean" in record.counts and not may_pass else None
