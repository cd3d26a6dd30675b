"""Everything one search has measured, by position, and what each result counts as."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.model.records import Record, pool
from harness.model.repros import Repeat
from harness.search.criteria import Criterion
from harness.search.criteria.criterion import Meaning
from harness.search.observations import Tally


class NoAnswer(Exception):
    """The search stops with no culprit. The message explains why."""


class BadEndPasses(NoAnswer):
    pass


class GoodEndFails(NoAnswer):
    """It shows the very bug."""


@dataclass(frozen=True)
class Point:
    """How messages name a position: in short, and in full. Points with one `tie` are in no known order.

    `preceded_by` are the later positions that came out before it, as they do before a backport.
    """

    label: str
    title: str
    tie: object = None
    preceded_by: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Round:
    """Runs that can go side by side, by position, and what to tell the user about them.

    A run need not go on for longer than `stop_after` seconds.
    """

    requests: dict[int, Repeat]
    remark: str = ""
    stop_after: float | None = None


class Trail:
    """`anchor` is the bad position that the search starts from, once there is one.

    At a position in `drifted`, a failure that differs from the anchor's has been found to be the same bug. At one in
    `apart`, it has not.
    """

    def __init__(self, points: Sequence[Point], criterion: Criterion) -> None:
        self.points, self.criterion = points, criterion
        self.records: dict[int, list[Record]] = defaultdict(list)
        self.anchor: int | None = None
        self.drifted: set[int] = set()
        self.apart: set[int] = set()
        self._answerless: dict[int, Record] = {}

    def add(self, position: int, records: Sequence[Record]) -> None:
        self.records[position] += records
        if not any(record.has_verdict or self.criterion.figure(record) for record in records):
            self._answerless[position] = records[-1]

    def judged(self, records: Iterable[Record]) -> list[Record]:
        """One position's records, as the criterion takes them."""
        records = list(records)
        return [pool(records)] if self.criterion.pools and records else records

    def results(self, position: int) -> list[Record]:
        return self.judged(self.records.get(position, ()))

    def meaning(self, position: int, record: Record) -> Meaning:
        if self.criterion.differs(record):
            if position in self.drifted:
                return "bad"
            if position in self.apart:
                return "skipped"
        if self.anchor is not None and position > self.anchor and self.criterion.could_be_cure(record):
            return "good"
        return self.criterion.judge(record).meaning

    def count(self, position: int, records: Iterable[Record]) -> Tally:
        tally = Tally()
        for record in self.judged(records):
            meaning = self.meaning(position, record)
            runs = record.counts.get(record.outcome, 1)
            if meaning == "skipped":
                runs = 1 if self.criterion.figure(record) else record.runs
            if record.cached:
                runs = min(runs, 1)
            tally += {"bad": Tally(fails=runs), "good": Tally(passes=runs), "skipped": Tally(skips=runs)}[meaning]
        return tally

    def tally(self, position: int) -> Tally:
        """A position where a whole request gave no verdict is skipped, whatever passed there before."""
        tally = self.count(position, self.records.get(position, ()))
        return tally + Tally(skips=1) if position in self._answerless else tally

    def can_answer(self, position: int) -> bool:
        return position not in self._answerless

    def real_runs(self, position: int) -> int:
        return sum(sum(record.counts.values()) for record in self.records[position] if not record.cached)

    def failure(self, position: int) -> Record | None:
        """The run there that shows the bug best."""
        failures = (record for record in self.results(position) if self.meaning(position, record) == "bad")
        return max(failures, key=lambda record: bool(record.stack), default=None)

    def summary(self, position: int) -> Record:
        return pool(self.records[position])

    def why_untested(self, position: int) -> str:
        if not self.records[position]:
            return "not tried"
        record = self._answerless.get(position) or self.summary(position)
        return self.criterion.judge(record).reason or f"with another failure, {record.description}"

    @property
    def flaky(self) -> bool:
        """Whether any position has given two outcomes, or has shown the bug in only some of its runs."""
        tallies = map(self.tally, list(self.records))
        mixed = any(tally.fails and tally.passes for tally in tallies)
        return mixed or any(pool(records).flaky for records in self.records.values() if records)
