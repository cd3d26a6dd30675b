"""Everything that one search has measured, by position."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from harness.judge import Judge, Ruling
from harness.judge.repeats import Comparison
from harness.model.records import Record, pool
from harness.model.repros import Repeat
from harness.search.drift import Drift, Seen, find_drift
from harness.search.line import Limits, Point
from harness.search.positions import Tally
from harness.search.refusals import between_refusals, refusals_in


class Trail:
    """The records of each position, and the judge that says what they count as.

    The judge learns as the search goes on: the baseline, the bad end, and where the symptom drifts. Nothing is judged
    for good, so each of those applies to the earlier records too.
    """

    def __init__(self, points: Sequence[Point], judge: Judge, limits: Limits = Limits()) -> None:
        self.points = points
        self._judge, self._limits = judge, limits
        self._records: dict[int, list[Record]] = {}
        self._stuck: dict[int, Record] = {}
        self._stopped_early: dict[int, list[Record]] = {}
        self._refusing: set[int] = set()
        self._baseline: int | None = None
        self._anchor: int | None = None
        self._drifted: dict[int, bool] = {}

    # What the search tells it.

    def add(self, position: int, records: Sequence[Record]) -> None:
        """The records of one request. Those of runs that were stopped early say nothing, and are kept apart."""
        if stopped := [record for record in records if record.was_stopped_early]:
            self._stopped_early.setdefault(position, []).extend(stopped)
            records = [record for record in records if not record.was_stopped_early]
            if not records:
                return
        self._records.setdefault(position, []).extend(records)
        if not any(map(self.is_measurement, records)):
            self._stuck[position] = records[-1]
        if position == self._baseline:
            self.compare_with(position)

    def compare_with(self, baseline: int) -> None:
        """From now on, figures and outputs are compared with those of this position."""
        self._baseline = baseline
        if self.has_run(baseline):
            self._judge = self._judge.with_baseline(self.summary(baseline))

    def allow_refusals(self) -> None:
        self._judge = self._judge.allowing_refusals()

    def fix_ends(self, bad: int, good: int | None) -> None:
        """From now on, the bug is what the bad position shows."""
        self._anchor = bad
        failures = [record for record in self.results(bad) if self._judge.shows_bug(record)]
        self._judge = self._judge.with_bad_end(failures)
        if good is not None:
            self._judge = self._judge.with_good_end(self.summary(good))

    def settle_refusals(self) -> None:
        """Decides anew which positions refuse the repro, whether they have run or lie within a stretch that does."""
        if not self._limits.spares_refusals:
            return
        seen = refusals_in({position: self.summary(position) for position in self._records})
        if self._anchor is not None:  # a refusal may now be the bug, or its fix
            seen |= {at: None for at in seen if not self.count(at, self.records(at)).skipped}
        self._refusing = {at for at, words in seen.items() if words} | (between_refusals(seen) - self._records.keys())

    def settle_drift(self, sides: Iterable[Sequence[int]], passes_needed: int) -> list[Drift]:
        """Decides anew which failures that differ are the bug. Each side goes outward from the bad end."""
        assert self._anchor is not None
        drifts = [find_drift([self._seen(position) for position in side], passes_needed) for side in sides]
        self._drifted = {self._anchor: True}
        for drift in drifts:
            self._drifted.update(drift.drifted)
        return drifts

    def _seen(self, position: int) -> Seen:
        return Seen(position, [self._judge.rule(record) for record in self.results(position)], self.tally(position))

    # What was measured.

    @property
    def judge(self) -> Judge:
        return self._judge

    @property
    def baseline(self) -> int | None:
        return self._baseline

    def has_run(self, position: int) -> bool:
        return position in self._records

    def records(self, position: int) -> Sequence[Record]:
        return self._records.get(position, ())

    def summary(self, position: int) -> Record:
        """All the records of a position that has run, as one."""
        return pool(self._records[position])

    def results(self, position: int) -> Sequence[Record]:
        """Its records as the judge takes them: pooled, if the criterion needs several runs."""
        return self._as_judged(self.records(position))

    def _as_judged(self, records: Sequence[Record]) -> Sequence[Record]:
        return [pool(records)] if records and self._judge.criterion.pools else records

    @property
    def stopped_early(self) -> Mapping[int, Sequence[Record]]:
        return self._stopped_early

    def real_runs(self, position: int) -> int:
        return sum(sum(record.measures.counts.values()) for record in filter(self._counts, self.records(position)))

    def has_had(self, position: int, repeat: Repeat) -> bool:
        """Whether its stored runs count in full, and are all that this request would make."""
        return self._limits.counts_stored and self.has_run(position) and repeat.is_met_by(self.summary(position))

    def _counts(self, record: Record) -> bool:
        return self._limits.counts_stored or not record.filing.cached

    def is_measurement(self, record: Record) -> bool:
        """A run that was stopped as slow has no verdict, and yet has its figure."""
        return record.has_verdict or bool(self._judge.rule(record).figure)

    # What it counts as.

    def ruling(self, position: int, record: Record) -> Ruling:
        """The judge's, knowing where on the line the record lies."""
        is_later = self._anchor is not None and position > self._anchor
        after = self._judge.failures if is_later else ()
        return self._judge.rule(record, after=after, drifted=self._drifted.get(position))

    def count(self, position: int, records: Sequence[Record]) -> Tally:
        """The tally that these records would have at a position."""
        tally = Tally()
        for record in self._as_judged(records):
            ruling = self.ruling(position, record)
            runs = record.measures.counts.get(record.outcome, 1)
            if ruling.meaning == "skipped":
                runs = 1 if ruling.figure else record.runs
            if not self._counts(record):
                runs = min(runs, 1)
            if ruling.is_bad:
                tally += Tally(fails=runs)
            elif ruling.is_good:
                tally += Tally(passes=runs)
            else:
                tally += Tally(skips=runs)
        return tally

    def tally(self, position: int) -> Tally:
        """A position where a whole request gave no verdict is skipped, whatever passed there before."""
        tally = self.count(position, self.records(position))
        if position in self._refusing and (tally.skipped or not self.has_run(position)):
            tally += Tally(skips=0 if tally.skipped else 1, refused=True)
        return tally + Tally(skips=1) if position in self._stuck else tally

    def failure(self, position: int) -> Record | None:
        """The run there that shows the bug best."""
        failures = (record for record in self.results(position) if self.ruling(position, record).is_bad)
        return max(failures, key=lambda record: bool(record.evidence.stack), default=None)

    def why_untested(self, position: int) -> str:
        if not self.has_run(position):
            return "not tried, as builds on both sides refuse the repro" if position in self._refusing else "not tried"
        record = self._stuck.get(position) or self.summary(position)
        return self._judge.rule(record).reason or f"with another failure, {record.description}"

    @property
    def flaky(self) -> bool:
        """Whether any position has given two outcomes, or has shown the bug in only some of its runs."""
        for position in self._records:
            tally = self.tally(position)
            if (tally.fails and tally.passes) or self.summary(position).flaky:
                return True
        return False

    def comparisons(self) -> list[Comparison[int]]:
        """How things stand, for the loop that repeats runs until the judge is sure."""
        if not self._judge.criterion.pools:
            return []
        summaries = {position: self.summary(position) for position in self._records}
        return [Comparison(self._judge, summaries, self._baseline, self._stuck)]
