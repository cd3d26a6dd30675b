"""What every criterion provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from harness.model.records import Record

Meaning = Literal["good", "bad", "skipped"]


@dataclass(frozen=True)
class Judgement:
    """`reason` says why a run gives no answer, or why a clean one is bad. With `wants_more`, more runs may tell."""

    meaning: Meaning
    reason: str = ""
    wants_more: bool = False


GOOD, BAD = Judgement("good"), Judgement("bad")


class Criterion(ABC):
    """A value. What it learns from a search's ends comes back as a new one.

    One that `pools` judges all the runs of a cell at once, and one that is `relative` judges them against a good
    build's. `word` is what tables call a clean run that is bad, and `unit` is that of its figure, if it has one.
    """

    pools: ClassVar[bool] = False
    word: ClassVar[str] = "wrong"
    unit: ClassVar[str] = ""

    @property
    def relative(self) -> bool:
        return False

    @property
    def limit(self) -> float | None:
        """The figure above which a run is bad."""
        return None

    @property
    def stop_after(self) -> float | None:
        """The seconds after which a run need not go on."""
        return None

    def figure(self, record: Record) -> float | None:
        return None

    def with_baseline(self, record: Record) -> Criterion:
        """`record` is all the good build's runs so far."""
        return self

    def difference(self, good: Record, bad: Record) -> str | None:
        """What to show of two runs that both exit 0."""
        return None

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

    def without_failures(self, but: Criterion | None = None) -> Criterion:
        """For a bug that is known to exit 0, or else to fail in a way that `but` calls bad."""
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


def is_quiet_bug(record: Record, criterion: Criterion) -> bool:
    """Whether a run is bad by its criterion, and not by how it ended."""
    return criterion.shows_bug(record) and (record.outcome == "clean" or criterion.figure(record) is not None)


def label_of(record: Record, criterion: Criterion) -> str:
    return criterion.word if is_quiet_bug(record, criterion) else record.label
