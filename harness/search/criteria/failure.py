"""The bug is whatever the bad end shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from harness.model.records import Record
from harness.search.criteria.criterion import BAD, Criterion, Judgement, is_polite_about, otherwise


@dataclass(frozen=True)
class SameFailure(Criterion):
    """`references` are the bad end's failures. Until there are any, each failure that reached the code is the bug.

    With `seeks_refusal`, so is one that did not: the user says that it ran before, or has pointed at it.
    """

    references: tuple[Record, ...] = ()
    errors_are_good: bool = False
    seeks_refusal: bool = False

    def judge(self, record: Record) -> Judgement:
        return BAD if self._is_it(record) else otherwise(record, errors_are_good=self.errors_are_good)

    def _is_it(self, record: Record) -> bool:
        if self.references:
            return any(_alike(record, reference) for reference in self.references)
        if record.refusal or record.obstacle == "not installed":
            return self.seeks_refusal
        return record.failed

    def differs(self, record: Record) -> bool:
        if any(_identical(record, reference) for reference in self.references):
            return False
        return any(_alike(record, reference) or _akin(record, reference) for reference in self.references)

    def could_be_cure(self, record: Record) -> bool:
        return not self._is_it(record) and any(is_polite_about(record, bug) for bug in self.references)

    def is_telling(self, record: Record) -> bool:
        return self.shows_bug(record) and record.failed and not record.refusal

    def allowing_refusals(self) -> Self:
        return replace(self, seeks_refusal=True)

    def with_bad_end(self, failures: Sequence[Record]) -> Self:
        return replace(self, references=tuple(failures))

    def with_good_end(self, record: Record) -> Self:
        bug_is_error = any(reference.outcome == "error" for reference in self.references)
        return replace(self, errors_are_good=record.outcome == "error" and not (record.refusal or bug_is_error))


def _alike(one: Record, other: Record) -> bool:
    """The same words, but for a pid or a value."""
    return bool(one.gist) and (one.outcome, one.phase, one.gist) == (other.outcome, other.phase, other.gist)


def _identical(one: Record, other: Record) -> bool:
    """Alike, with the same numbers, and in the same frames and pass where both runs have those."""
    if not _alike(one, other) or one.detail != other.detail:
        return False
    if bool(one.stack) == bool(other.stack) and one.signature != other.signature:
        return False
    return not (one.last_pass and other.last_pass) or one.last_pass == other.last_pass


def _akin(one: Record, other: Record) -> bool:
    """Whether one bug can turn from one symptom into the other.

    Damaged memory can end in any crash or in a deadlock. An error keeps its type, and a slow run is no deadlock.
    """
    if not (one.failed and other.failed) or one.refusal or other.refusal:
        return False
    if "error" in (one.outcome, other.outcome):
        traits = ("outcome", "exception", "diagnostic", "exit_status")
        return all(getattr(one, name) == getattr(other, name) for name in traits)
    return (one.proof == "budget") == (other.proof == "budget")
