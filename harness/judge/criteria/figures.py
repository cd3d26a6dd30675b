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
from typing import ClassVar, Self

from harness.judge.criteria.criterion import Criterion, Scale
from harness.judge.hangs import spins
from harness.judge.ruling import Ruling
from harness.model.judging import Judging, Threshold
from harness.model.records import Record

MOST_RUNS = 12
MARGIN = 1.05
FAR_PAST = 2  # a run is stopped at this many times the limit, and a second more


def slower(judging: Judging) -> Slower | None:
    return Slower(judging.slower_than) if judging.slower_than else None


def larger(judging: Judging) -> Larger | None:
    return Larger(judging.larger_than) if judging.larger_than else None


@dataclass(frozen=True)
class Figure(Criterion):
    """A criterion that measures each run. `baseline` are the good build's figures."""

    least_runs = 3
    unit: ClassVar[str]

    threshold: Threshold
    baseline: tuple[float, ...] = ()

    @abstractmethod
    def samples(self, record: Record) -> tuple[float, ...]:
        """The figure of each run. That of a run that was stopped is a lower bound."""

    @property
    def relative(self) -> bool:
        return self.threshold.relative

    def with_baseline(self, record: Record) -> Self:
        return replace(self, baseline=self.samples(record) if record.outcome == "clean" else ())

    @property
    def scale(self) -> Scale:
        return Scale(self.unit, self._limit)

    @property
    def _limit(self) -> float | None:
        if not self.relative:
            return self.threshold.value
        return self.threshold.over(median(self.baseline)) if self.baseline else None

    def rule(self, record: Record) -> Ruling | None:
        samples, limit = self.samples(record), self._limit
        if not samples:
            return None
        figure = _typical(samples)
        if limit is None:
            return Ruling("skipped", "with no good build to compare with", figure=figure)
        if len(samples) >= self.least_runs:
            if self._is_clearly_over(samples, limit):
                reason = f"it takes {_bound(record)}{self._show(median(samples))}, past {self._show(limit)}"
                return Ruling("bad", reason, figure=figure)
            if record.outcome == "clean" and self._is_clearly_under(samples, limit):
                return Ruling("good", figure=figure)
        span = f"{self._show(min(samples))} to {self._show(max(samples))}"
        reason = f"whose runs take {span}, not clearly on one side of {self._show(limit)}"
        return Ruling("skipped", reason, wants_more=len(samples) < MOST_RUNS, figure=figure)

    @property
    def _lowest_limit(self) -> float:
        """The limit that the baseline's quickest run would set."""
        return self.threshold.over(min(self.baseline, default=0))

    def _is_clearly_over(self, samples: tuple[float, ...], limit: float) -> bool:
        if len(samples) < MOST_RUNS:
            return min(samples) > limit * MARGIN
        return min(samples) > self._lowest_limit * MARGIN and median(samples) > limit * MARGIN

    def _is_clearly_under(self, samples: tuple[float, ...], limit: float) -> bool:
        if len(samples) < MOST_RUNS:
            return median(samples) * MARGIN < self._lowest_limit
        return min(samples) * MARGIN < self._lowest_limit and median(samples) * MARGIN < limit

    def difference(self, good: Record, bad: Record) -> str | None:
        good_samples, bad_samples = self.samples(good), self.samples(bad)
        if not (good_samples and bad_samples):
            return None
        before, after = _typical(good_samples), _typical(bad_samples)
        if not (before and after):
            return None
        bound = _bound(bad)
        runs = f"medians of {len(good_samples)} and {len(bad_samples)} runs"
        return f"{self._show(before)} against {bound}{self._show(after)}: {bound}{after / before:.1f}x ({runs})"

    def _show(self, figure: float) -> str:
        return f"{figure:.3g} {self.unit}" if figure < 1000 else f"{figure:,.0f} {self.unit}"


def _typical(samples: tuple[float, ...]) -> float:
    return round(median(samples), 3)


def _bound(record: Record) -> str:
    """A run that was stopped would have taken more."""
    return "" if record.outcome == "clean" else "over "


@dataclass(frozen=True)
class Slower(Figure):
    """A criterion of the time that a run would have taken on an idle machine."""

    word = "slow"
    unit = "s"

    def samples(self, record: Record) -> tuple[float, ...]:
        is_timed = record.outcome == "clean" or record.measures.cut_short == "slow" or spins(record)
        return record.measures.timings if is_timed else ()

    @property
    def scale(self) -> Scale:
        limit = self._limit
        return Scale(self.unit, limit, FAR_PAST * limit + 1 if limit else None)


@dataclass(frozen=True)
class Larger(Figure):
    """A criterion of a run's peak memory."""

    word = "large"
    unit = "MB"

    def samples(self, record: Record) -> tuple[float, ...]:
        return record.measures.peaks_mb if record.outcome == "clean" or record.measures.cut_short == "memory" else ()
