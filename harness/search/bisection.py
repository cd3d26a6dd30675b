"""A whole search over a line of positions. It runs nothing itself: it asks for rounds, and is told their records.

for round in search.rounds():
    for position, repeat in round.requests.items():
        search.trail.add(position, run(position, repeat))
search.edges
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from harness.model.records import Record
from harness.search import ends
from harness.search.criteria import Criterion
from harness.search.narrow import Limits, Narrowing, Reach
from harness.search.observations import Edge
from harness.search.trail import Point, Round, Trail
from harness.search.weighing import Weighing


class Search:
    """With no `bad` end it looks for one, and prefers a failure that `sought` finds telling."""

    def __init__(
        self,
        points: Sequence[Point],
        criterion: Criterion,
        good: int | None,
        bad: int | None,
        limits: Limits,
        sought: Criterion | None = None,
    ) -> None:
        self.trail, self.good, self.bad, self.limits = Trail(points, criterion), good, bad, limits
        self._sought = sought
        if good is not None and bad is not None:
            self.span = range(min(good, bad), max(good, bad) + 1)
            self.reaches = [Reach(good > bad, good, outward=False)]
        else:
            self.span = range(good or 0, len(points))
            self.reaches = [Reach(False, good), Reach(True)]
        self.narrowing = None if bad is None else Narrowing(self.trail, bad, self.reaches, limits)
        self.reference: Record | None = None
        self.baseline: int | None = None
        self.edges: list[Edge] = []

    def rounds(self) -> Iterator[Round]:
        """Raises NoAnswer if the ends are not as claimed. Afterwards `edges` has one for each reach."""
        weighing = Weighing(self.trail, self.good)
        yield from weighing.start(self.span, self.bad, self.limits.width)
        self.baseline = weighing.baseline
        for current in self._rounds():
            yield from weighing.settle(current)

    def _rounds(self) -> Iterator[Round]:
        trail, good, bad, limits = self.trail, self.good, self.bad, self.limits
        yield from ends.run_ends(trail, good, bad)
        if bad is not None or (good is not None and trail.summary(good).outcome == "clean"):
            trail.criterion = trail.criterion.allowing_refusals()
        if bad is None:
            later = [position for position in self.span if position != good]
            hunt = ends.hunt(trail, later, good, self._sought, flaky=limits.assume_flaky, width=limits.width)
            bad, self.reference = yield from hunt
        else:
            self.reference = yield from ends.establish_bad(trail, bad, good, limits.seconds)
        trail.anchor = bad
        trail.criterion = trail.criterion.with_bad_end(list(filter(trail.criterion.shows_bug, trail.results(bad))))
        if good is not None:
            trail.criterion = trail.criterion.with_good_end(trail.summary(good))
        self.narrowing = Narrowing(trail, bad, self.reaches, limits)
        self.edges = yield from self.narrowing.rounds()
