"""Everything one search has measured, and what each result counts as."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from harness.model.builds import Build, Family
from harness.model.records import Record, Step
from harness.model.repros import Cell, Repro
from harness.runner.local import INSTALLERS, in_parallel
from harness.runner.observer import Repeat
from harness.search.observations import Tally
from harness.store.views import pool
from harness.workflows.session import Session

Meaning = Literal["good", "bad", "skipped"]


class NoAnswer(Exception):
    """The search stops with no culprit. The message explains why."""


@dataclass
class Criterion:
    """What makes a result the same bug. `reference` is the bad end's failure, once there is one."""

    match: str | None = None
    reference: Record | None = None
    errors_are_good: bool = False

    def __call__(self, record: Record) -> Meaning:
        if self._same_bug(record):
            return "bad"
        good = record.outcome == "clean" or (record.outcome == "error" and self.errors_are_good)
        return "good" if good else "skipped"

    def _same_bug(self, record: Record) -> bool:
        if not record.failed:
            return False
        if self.match:
            return record.matches(self.match)
        if self.reference is None:
            return True
        same = (record.outcome, record.phase) == (self.reference.outcome, self.reference.phase)
        return same and (record.outcome != "error" or record.signature == self.reference.signature)


class Trail:
    def __init__(self, session: Session, repro: Repro, python: str, family: Family, match: str | None) -> None:
        self.session, self.repro, self.python, self.family = session, repro, python, family
        self.criterion = Criterion(match)
        self.probes: list[Record] = []
        self.records: dict[Build, list[Record]] = defaultdict(list)
        self._stuck: set[Build] = set()

    def cell(self, build: Build) -> Cell:
        return self.session.cell(self.repro, self.python, self.family, build)

    def recall(self, builds: Iterable[Build]) -> None:
        """Takes in what costs nothing: stored verdicts, and builds that have no wheel."""
        for build in builds:
            if known := self.session.measurer.known(self.cell(build)):
                self.records[build].append(known)
                if known.cached:
                    self.probes.append(known)

    def run(self, requests: Iterable[tuple[Build, Repeat]]) -> None:
        """Real runs, side by side."""
        requests = list(requests)
        results = self.run_cells([(self.cell(build), repeat) for build, repeat in requests])
        for (build, _), records in zip(requests, results, strict=True):
            self.records[build] += records
            if not any(record.has_verdict for record in records):
                self._stuck.add(build)

    def run_cells(self, requests: list[tuple[Cell, Repeat]]) -> list[list[Record]]:
        measurer = self.session.measurer
        results: list[list[Record]] = [[] for _ in requests]
        threads = measurer.observer.capacity.jobs + INSTALLERS
        for number, records in in_parallel(lambda n: measurer.run(*requests[n]), range(len(requests)), threads):
            results[number] = [self.session.store(requests[number][0], record) for record in records]
            self.session.terminal.result(pool(results[number]))
        self.probes += [record for records in results for record in records]
        return results

    def count(self, records: Iterable[Record]) -> Tally:
        tally = Tally()
        for record in records:
            runs = 1 if record.cached else record.runs
            fails, passes, skips = (runs * (self.criterion(record) == m) for m in ("bad", "good", "skipped"))
            tally += Tally(fails, passes, skips)
        return tally

    def tally(self, build: Build) -> Tally:
        records = self.records.get(build, [])
        no_answer = build in self._stuck or any(record.outcome == "unavailable" for record in records)
        return self.count(records) + Tally(skips=no_answer)

    def real_runs(self, build: Build) -> int:
        return sum(record.runs for record in self.records[build] if not record.cached)

    def failure(self, build: Build) -> Record | None:
        failures = [record for record in self.records[build] if self.criterion(record) == "bad"]
        return max(failures, key=lambda record: bool(record.stack), default=None)

    def summary(self, build: Build) -> Record:
        return pool(self.records[build])

    @property
    def flaky(self) -> bool:
        """Whether any build has given two outcomes."""
        return any(pool(records).flaky for records in self.records.values() if records)

    def steps(self) -> tuple[Step, ...]:
        tries: dict[tuple[Build, bool], list[Record]] = defaultdict(list)
        for record in self.probes:
            tries[record.build, record.held].append(record)
        steps = []
        for (build, held), records in tries.items():
            pooled, tally = pool(records), self.count(records)
            meaning = "bad" if tally.bad else "good" if tally.good else "skipped"
            cached = all(record.cached for record in records)
            steps.append(Step(build.version, pooled.label, pooled.runs, meaning, cached, held, build.yanked))
        return tuple(steps)


def describe(record: Record) -> str:
    detail = record.signature or record.reason
    return f"{record.symptom} ({detail})" if detail else record.symptom
