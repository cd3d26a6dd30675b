"""What every criterion provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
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

    def is_telling(self, record: Record) -> bool:
        """Whether a search with no bad end should stop looking for one at this run."""
        return self.shows_bug(record)

    def with_bad_end(self, record: Record) -> Criterion:
        return self

    def with_good_end(self, record: Record) -> Criterion:
        return self


def otherwise(record: Record, *, errors_are_good: bool = False) -> Judgement:
    """Of a run that does not show the bug."""
    if record.outcome == "clean" or (record.outcome == "error" and errors_are_good):
        return GOOD
    if record.failed:
        return Judgement("skipped", f"with another failure, {record.description}")
    return Judgement("skipped", f"unavailable ({record.obstacle})" if record.obstacle else record.outcome)
