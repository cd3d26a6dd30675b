"""The judge, and the two ways to get one: from the user's options, and from a repro's header."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from harness.judge.claims import describes_the_bug, is_as_claimed
from harness.judge.criteria import Criterion, criterion_for
from harness.judge.failures import CRASHES_AND_HANGS, KnownFailures, are_alike, are_identical, are_related, is_cure_of
from harness.judge.ruling import BAD, GOOD, Ruling
from harness.model.claims import Claim
from harness.model.judging import Judging
from harness.model.records import FAILURES, Record
from harness.model.repros import Repro


@dataclass(frozen=True)
class Judge:
    """Says whether a record shows one bug. It is a value: what it learns comes back as a new judge.

    The `criterion` speaks first, of runs that exit 0. Any other run is the bug if it fails in the right way. That is
    as the header describes (`known`), or else so as to match the `pattern`, or else as the `bad_end` did, or else
    as a report's `claim` says. While there is none of the four, every failure that reached the code is the bug.
    """

    criterion: Criterion
    known: KnownFailures | None = None
    pattern: str | None = None
    bad_end: tuple[Record, ...] = ()
    claim: Claim | None = None
    _errors_are_good: bool = False
    _refusals_are_bad: bool = False

    def rule(self, record: Record, *, after: Sequence[Record] = (), drifted: bool | None = None) -> Ruling:
        """The ruling on a record. Where its build lies in a history can matter, so the caller may say what it knows.

        `after` are failures that showed the bug on an earlier build. A diagnostic in their place is the fix.
        `drifted` settles a record that differs from the bad end: it is true if no good build lies between the two.
        """
        ruling = self.criterion.rule(record)
        if ruling is None:
            ruling = self._rule_on_ending(record)
        elif ruling.is_bad and self.bad_end and self.criterion.is_unlike(record, self.bad_end[0]):
            ruling = replace(ruling, differs=True)

        if ruling.differs and drifted is not None:
            ruling = replace(ruling, meaning="bad" if drifted else "skipped")
        elif not ruling.is_bad and any(is_cure_of(record, bug) for bug in after):
            ruling = replace(ruling, meaning="good", reason="")

        if ruling.is_bad and (record.outcome == "clean" or ruling.figure is not None):
            return replace(ruling, word=self.criterion.word)
        return ruling

    def shows_bug(self, record: Record) -> bool:
        return self.rule(record).is_bad

    @property
    def failures(self) -> list[Record]:
        """Those of the bad end's runs that are bad by how they ended, and not by the criterion."""
        return [record for record in self.bad_end if self.criterion.rule(record) is None]

    def with_baseline(self, record: Record) -> Judge:
        """A judge that compares with a good build. `record` is all that build's runs so far, pooled."""
        return replace(self, criterion=self.criterion.with_baseline(record))

    def with_bad_end(self, records: Sequence[Record]) -> Judge:
        """A judge for which the bug is what these runs show. A header has said that already."""
        return self if self.known else replace(self, bad_end=tuple(records))

    def with_claim(self, claim: Claim) -> Judge:
        """A judge for which the bug is what a report says, if it says what goes wrong."""
        return replace(self, claim=claim) if describes_the_bug(claim) else self

    def with_good_end(self, record: Record) -> Judge:
        """If the good end stops with an error and the bug is no error, then an error is how the repro ends well."""
        if self.known or self.criterion.judges_clean_runs:
            return self
        bug_is_error = any(failure.outcome == "error" for failure in self.bad_end)
        errors_are_good = record.outcome == "error" and not record.verdict.refusal and not bug_is_error
        return replace(self, _errors_are_good=errors_are_good)

    def allowing_refusals(self) -> Judge:
        """A judge for a repro that is known to have run before, so that being turned away may be the regression."""
        return replace(self, _refusals_are_bad=True)

    def _rule_on_ending(self, record: Record) -> Ruling:
        if self._fails_as_the_bug(record):
            ruling = replace(BAD, tentative=True) if self._is_tentative(record) else BAD
        else:
            ruling = self._rule_on_another_ending(record)
        return replace(ruling, differs=True) if self._differs(record) else ruling

    def _fails_as_the_bug(self, record: Record) -> bool:
        if self.known:
            return self.known.include(record)
        lacks_module = record.verdict.obstacle == "not installed"
        if self.pattern:
            return (record.failed or lacks_module) and record.matches(self.pattern)
        if self.bad_end:
            return any(are_alike(record, failure) for failure in self.failures)
        if self.claim:
            return is_as_claimed(record, self.claim)
        if record.verdict.refusal or lacks_module:
            return self._refusals_are_bad
        return record.failed

    def _is_tentative(self, record: Record) -> bool:
        if self.criterion.judges_clean_runs:
            return True
        if self.known or self.pattern or self.claim:
            return False
        return record.verdict.refusal or not record.failed

    def _differs(self, record: Record) -> bool:
        if self.pattern or not self.bad_end:
            return False
        failures = self.failures
        if any(are_identical(record, failure) for failure in failures):
            return False
        return any(are_alike(record, failure) or are_related(record, failure) for failure in failures)

    def _rule_on_another_ending(self, record: Record) -> Ruling:
        if record.verdict.refusal:
            return Ruling("skipped", f"where the repro does not reach the code ({record.verdict.signature})")
        if record.outcome == "clean" or (record.outcome == "error" and self._errors_are_good):
            return GOOD
        if record.failed:
            return Ruling("skipped", f"with another failure, {record.description}")
        if record.verdict.obstacle:
            return Ruling("skipped", f"unavailable ({record.verdict.obstacle})")
        return Ruling("skipped", record.outcome)


def judge_for(match: str | None = None, judging: Judging = Judging()) -> Judge:
    """The judge of a bug that the user describes with options, or leaves to the bad end to show."""
    criterion = criterion_for(judging)
    return Judge(criterion, pattern=None if criterion.judges_clean_runs else match)


def known_judge(repro: Repro, seen: Iterable[Record] = (), baseline: Record | None = None) -> Judge:
    """The judge of the bug that a repro's header describes. With no description, the records `seen` stand in."""
    criterion = criterion_for(repro.judging)
    if baseline:
        criterion = criterion.with_baseline(baseline)
    outcomes: tuple[str, ...] = FAILURES
    if criterion.judges_clean_runs:
        outcomes = ()
    elif not repro.expectations and any(record.outcome in CRASHES_AND_HANGS for record in seen):
        outcomes = CRASHES_AND_HANGS  # beside a crash, an error is more likely an old build's own trouble
    expectations = tuple(each for each in repro.expectations if not each.unrelated)
    return Judge(criterion, KnownFailures(expectations, outcomes))


def baseline_among(repro: Repro, records: Sequence[Record]) -> Record | None:
    """Of one repro's records in one family on one Python, the one that the others are compared with.

    It is of the build that the user named. Failing that, it has the smallest figure, or else it is the oldest.
    """
    judge = judge_for(judging=repro.judging)
    if not judge.criterion.relative:
        return None
    clean = [record for record in records if record.outcome == "clean"]
    if repro.judging.good:
        return next((record for record in clean if repro.judging.names_as_good(record.version)), None)
    return min(clean, key=lambda record: (judge.rule(record).figure or 0, record.order), default=None)
