"""What every criterion provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from harness.model.records import Record

Meaning = Literal["good", "bad", "skipped"]


@dataclass(frozen=True)
class Judgement:
    """`reason` says why a run gives no answer."""

    meaning: Meaning
    reason: str = ""


GOOD, BAD = Judgement("good"), Judgement("bad")


class Criterion(ABC):
    """A value. What it learns from a search's ends comes back as a new one."""

    @abstractmethod
    def judge(self, record: Record) -> Judgement: ...

    def shows_bug(self, record: Record) -> bool:
        return self.judge(record).meaning == "bad"

    def differs(self, record: Record) -> bool:
        """Whether a failure is unlike the bad end's and yet could be the same bug. Then what lies between decides."""
        return False

    def could_be_cure(self, record: Record) -> bool:
        """Whether a failure counts as good in a build later than a bad one."""
        return False

    def is_telling(self, record: Record) -> bool:
        """Whether a search with no bad end should stop looking for one at this run."""
        return self.shows_bug(record)

    def allowing_refusals(self) -> Criterion:
        """For a search whose ends say that the repro used to be accepted."""
        return self

    def with_bad_end(self, failures: Sequence[Record]) -> Criterion:
        return self

    def with_good_end(self, record: Record) -> Criterion:
        return self


def is_polite_about(record: Record, bug: Record) -> bool:
    """A tool that used to crash or hang on an input, and now says what is wrong with it, has been fixed."""
    return record.diagnostic and bug.outcome in ("fatal", "segfault", "hang")


def otherwise(record: Record, *, errors_are_good: bool = False) -> Judgement:
    """Of a run that does not show the bug."""
    if record.refusal:
        return Judgement("skipped", f"where the repro does not reach the code ({record.signature})")
    if record.outcome == "clean" or (record.outcome == "error" and errors_are_good):
        return GOOD
    if record.failed:
        return Judgement("skipped", f"with another failure, {record.description}")
    return Judgement("skipped", f"unavailable ({record.obstacle})" if record.obstacle else record.outcome)
