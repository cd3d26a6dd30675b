"""How one failure compares with another, and with what a repro's header expects."""

from __future__ import annotations

import re
from dataclasses import dataclass
from operator import attrgetter

from harness.judge.hangs import spins
from harness.judge.tracebacks import last_traceback
from harness.model.records import Record
from harness.model.repros import Expectation

CRASHES_AND_HANGS = ("hang", "fatal", "segfault")
# How FileCheck, its Python port, iree-run-module, NumPy and PyTorch say that a result is not the expected one.
COMPARISON = re.compile(
    r"error: ([\w-]+: (expected|excluded) string|Couldn't match)|does not match the expected"
    r"|AssertionError:?\s+(Not equal to tolerance|(Arrays|Items|Scalars|Tensor-likes) are not)"
)


def are_alike(one: Record, other: Record) -> bool:
    """Whether two failures have the same words, but for a pid or a value."""
    if (one.outcome, one.verdict.phase) != (other.outcome, other.verdict.phase):
        return False
    return bool(one.gist) and one.gist == other.gist


def are_identical(one: Record, other: Record) -> bool:
    """Whether they are alike, with the same numbers, and in the same frames and pass where both runs have those."""
    if not are_alike(one, other) or one.verdict.detail != other.verdict.detail:
        return False
    if bool(one.evidence.stack) == bool(other.evidence.stack) and one.verdict.signature != other.verdict.signature:
        return False
    if one.evidence.last_pass and other.evidence.last_pass:
        return one.evidence.last_pass == other.evidence.last_pass
    return True


def are_related(one: Record, other: Record) -> bool:
    """Whether one bug can turn from the one symptom into the other.

    Damaged memory can end in any crash or in a deadlock. An error keeps its type, and a slow run is no deadlock.
    A run that stopped before it had a result does not show that the result is wrong.
    """
    if not (one.failed and other.failed) or one.verdict.refusal or other.verdict.refusal:
        return False
    if "error" in (one.outcome, other.outcome):
        traits = attrgetter("outcome", "verdict.exception", "verdict.diagnostic", "evidence.exit_status")
        return traits(one) == traits(other) and fails_a_check(one) == fails_a_check(other)
    return spins(one) == spins(other)


def fails_a_check(record: Record) -> bool:
    """Whether the repro got a result, found it wrong, and ended for that. A crash after that is still a crash.

    An assertion inside a package is that package's error.
    """
    if record.outcome != "error" or record.verdict.refusal:
        return False
    signature = record.verdict.signature or ""
    traceback = last_traceback(record.evidence.stderr) or last_traceback(record.evidence.stdout)
    if traceback and traceback.exception == "AssertionError":
        return traceback.raised_by_repro or bool(COMPARISON.search(traceback.message))
    if signature.startswith("assert ") or COMPARISON.search(signature):
        return True
    # iree-run-module reports on stdout, so a compiler's warning on stderr may have become the signature.
    return not (traceback or record.verdict.diagnostic) and bool(COMPARISON.search(record.evidence.stdout))


def is_cure_of(record: Record, bug: Record) -> bool:
    """A tool that used to crash or hang on an input, and now says what is wrong with it, has been fixed."""
    return record.verdict.diagnostic and bug.outcome in CRASHES_AND_HANGS


def is_as_expected(record: Record, expectation: Expectation) -> bool:
    """Whether a failure is the one that a table of the header describes."""
    if not record.failed or record.outcome not in expectation.outcomes:
        return False
    if expectation.phase is not None and expectation.phase != record.verdict.phase:
        return False
    if expectation.match is not None:
        return record.matches(expectation.match)
    # A table that only says "error" does not make a bug of every other build's refusal.
    return not record.verdict.refusal or expectation.unrelated or expectation.covers(record)


@dataclass(frozen=True)
class KnownFailures:
    """The failures that are a known bug: its header's `expectations`, or with none, any of the `outcomes`."""

    expectations: tuple[Expectation, ...]
    outcomes: tuple[str, ...] = ()

    def include(self, record: Record) -> bool:
        if self.expectations:
            return any(is_as_expected(record, expectation) for expectation in self.expectations)
        return record.outcome in self.outcomes and not record.verdict.refusal
