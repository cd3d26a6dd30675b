"""--slower-than and --larger-than: the bug is a figure past a threshold.

Noise only ever adds to a run's time, so a build is bad only if its quickest run is over the limit, and good if its
typical run is under it. Each side must clear the limit by a margin, so that a good and a bad build are clearly apart.

Where the machine's speed swings, one build's quickest run can stay near another's typical one however many are made.
So once the runs are used up, quickest is compared with quickest and typical with typical, and both must agree.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace
from statistics import median
from typing import Self

from harness.model.judging import Threshold
from harness.model.records import Record
from harness.search.criteria.clean_runs import OfCleanRuns
from harness.search.criteria.criterion import GOOD, Judgement

LEAST_RUNS, MOST_RUNS = 3, 12
MARGIN = 1.05
FAR_PAST = 2  # times the limit, and a second more


@dataclass(frozen=True, kw_only=True)
class Figure(OfCleanRuns):
    pools = True

    threshold: Threshold
    baseline: tuple[float, ...] = ()

    @abstractmethod
    def samples(self, record: Record) -> tuple[float, ...]:
        """The figure of each run. That of a run that was stopped is a lower bound."""

    @property
    def relative(self) -> bool:
        return self.threshold.relative

    @property
    def limit(self) -> float | None:
        return None if self.relative and not self.baseline else self.threshold.over(median(self.baseline or [0]))

    def figure(self, record: Record) -> float | None:
        return round(median(samples), 3) if (samples := self.samples(record)) else None

    def with_baseline(self, record: Record) -> Self:
        return replace(self, baseline=self.samples(record) if record.outcome == "clean" else ())

    def judge_run(self, record: Record) -> Judgement | None:
        if not (samples := self.samples(record)):
            return None
        if self.limit is None:
            return Judgement("skipped", "with no good build to compare with")
        lowest, typical = min(samples), median(samples)
        lowest_limit = self.threshold.over(min(self.baseline, default=0))
        enough, used_up = len(samples) >= LEAST_RUNS, len(samples) >= MOST_RUNS
        if used_up:
            is_over = lowest > lowest_limit * MARGIN and typical > self.limit * MARGIN
            is_under = lowest * MARGIN < lowest_limit and typical * MARGIN < self.limit
        else:
            is_over, is_under = lowest > self.limit * MARGIN, typical * MARGIN < lowest_limit
        if enough and is_over:
            bound = "" if record.outcome == "clean" else "over "
            return Judgement("bad", f"it takes {bound}{self.show(typical)}, past {self.show(self.limit)}")
        if enough and is_under and record.outcome == "clean":
            return GOOD
        span = f"{self.show(lowest)} to {self.show(max(samples))}"
        reason = f"whose runs take {span}, not clearly on one side of {self.show(self.limit)}"
        return Judgement("skipped", reason, wants_more=not used_up)

    def show(self, figure: float) -> str:
        return f"{figure:.3g} {self.unit}" if figure < 1000 else f"{figure:,.0f} {self.unit}"

    def difference(self, good: Record, bad: Record) -> str | None:
        before, after = self.figure(good), self.figure(bad)
        if not (before and after):
            return None
        bound = "" if bad.outcome == "clean" else "over "
        runs = f"medians of {len(self.samples(good))} and {len(self.samples(bad))} runs"
        return f"{self.show(before)} against {bound}{self.show(after)}: {bound}{after / before:.1f}x ({runs})"


@dataclass(frozen=True, kw_only=True)
class Slower(Figure):
    """By the time that a run would have taken on an idle machine."""

    word, unit = "slow", "s"

    def samples(self, record: Record) -> tuple[float, ...]:
        is_timed = record.outcome == "clean" or record.cut_short == "slow" or record.proof == "budget"
        return record.timings if is_timed else ()

    @property
    def stop_after(self) -> float | None:
        return self.limit and FAR_PAST * self.limit + 1


@dataclass(frozen=True, kw_only=True)
class Larger(Figure):
    word, unit = "large", "MB"

    def samples(self, record: Record) -> tuple[float, ...]:
        return record.peaks_mb if record.outcome == "clean" or record.cut_short == "memory" else ()
