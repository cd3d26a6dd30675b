"""Everything one search has measured, by position, and what each result counts as."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.model.records import Record, pool
from harness.model.repros import Repeat
from harness.search.criteria import Criterion
from harness.search.observations import Tally


class NoAnswer(Exception):
    """The search stops with no culprit. The message explains why."""


@dataclass(frozen=True)
class Point:
    """How messages name a position: in short, and in full. Points with one `tie` are in no known order."""

    label: str
    title: str
    tie: object = None


@dataclass(frozen=True)
class Round:
    """Runs that can go side by side, by position, and what to tell the user about them."""

    requests: dict[int, Repeat]
    remark: str = ""


class Trail:
    def __init__(self, points: Sequence[Point], criterion: Criterion) -> None:
        self.points, self.criterion = points, criterion
        self.records: dict[int, list[Record]] = defaultdict(list)
        self._stuck: set[int] = set()

    def add(self, position: int, records: Sequence[Record]) -> None:
        self.records[position] += records
        if not any(record.has_verdict for record in records):
            self._stuck.add(position)

    def count(self, records: Iterable[Record]) -> Tally:
        tally = Tally()
        for record in records:
            runs = 1 if record.cached else record.runs
            meaning = self.criterion.judge(record).meaning
            tally += {"bad": Tally(fails=runs), "good": Tally(passes=runs), "skipped": Tally(skips=runs)}[meaning]
        return tally

    def tally(self, position: int) -> Tally:
        tally = self.count(self.records.get(position, ()))
        return tally + Tally(skips=1) if position in self._stuck else tally

    def real_runs(self, position: int) -> int:
        return sum(record.runs for record in self.records[position] if not record.cached)

    def failure(self, position: int) -> Record | None:
        """The run there that shows the bug best."""
        failures = filter(self.criterion.shows_bug, self.records[position])
        return max(failures, key=lambda record: bool(record.stack), default=None)

    def summary(self, position: int) -> Record:
        return pool(self.records[position])

    def why_untested(self, position: int) -> str:
        if not self.records[position]:
            return "not tried"
        return self.criterion.judge(self.summary(position)).reason or "inconclusive"

    @property
    def flaky(self) -> bool:
        """Whether any position has given two outcomes."""
        return any(pool(records).flaky for records in self.records.values() if records)
