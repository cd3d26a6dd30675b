"""A whole search over a line of positions. It runs nothing itself, so it is driven like this:

search = Search(line, judge, limits)
for current in search.rounds():
    for position, repeat in current.requests.items():
        search.trail.add(position, run(position, repeat))
search.result.edges
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from harness.judge import Judge
from harness.judge.repeats import until_decided
from harness.model.records import Record
from harness.model.repros import Repeat
from harness.search import ends
from harness.search.line import Limits, Line, Round
from harness.search.narrow import Narrowing
from harness.search.ordering import Ordering
from harness.search.positions import Edge, Tally
from harness.search.trail import Trail


@dataclass(frozen=True)
class SearchResult:
    """What a search found, and the trail that bears it out."""

    # One if both ends were given, and else the older and then the newer.
    edges: list[Edge]
    # The bad position that it started from, and the failure there.
    anchor: int
    reference: Record
    flaky: bool
    # How many positions between failures that differ were not run, since the message varies so much.
    unlooked: int
    trail: Trail
    ordering: Ordering
    limits: Limits
    # Whether it stopped with positions left to try, since none of many was good.
    gave_up: bool = False


@dataclass(frozen=True)
class Outlook:
    """What a search will probably ask for next: `positions` to run, or `pairs` of a good and a bad one to answer.

    The positions are `certain` to come next if the ends, which are running, behave as claimed.
    """

    positions: list[int] = field(default_factory=list)
    pairs: list[tuple[int, int]] = field(default_factory=list)
    certain: bool = False


class Search:
    """One search of one line. With no bad end it hunts for one, and prefers a failure that `sought` calls the bug."""

    def __init__(self, line: Line, judge: Judge, limits: Limits, sought: Judge | None = None) -> None:
        self.trail = Trail(line.points, judge, limits)
        self._line, self._limits, self._sought = line, limits, sought
        self._narrowing: Narrowing | None = None
        self._result: SearchResult | None = None

    @property
    def result(self) -> SearchResult:
        assert self._result, "the rounds have not ended"
        return self._result

    def rounds(self) -> Iterator[Round]:
        """Raises NoAnswer if the ends are not as claimed."""
        yield from self._take_baseline()
        for current in self._find_edges():
            yield replace(current, stop_after=self.trail.judge.criterion.scale.stop_after)
            # A time or an output takes several runs to judge. The steps below never see a position that lacks some.
            for wanted in until_decided(self.trail.comparisons):
                yield Round(dict.fromkeys(wanted, Repeat()), stop_after=self.trail.judge.criterion.scale.stop_after)

    def _take_baseline(self) -> Iterator[Round]:
        """The build that others are compared with goes first, so that a slow run can be stopped early."""
        if not self.trail.judge.criterion.relative:
            return
        baseline = self._line.good
        if baseline is None:
            baseline = yield from ends.find_baseline(self.trail, self._line, self._limits.width)
        self.trail.compare_with(baseline)
        yield Round({baseline: Repeat()})

    def _find_edges(self) -> Iterator[Round]:
        trail, line, limits = self.trail, self._line, self._limits
        yield from ends.run_ends(trail, line.good, line.bad)

        # A refusal can be the bug only if the user has pointed at it, or the repro is seen to run elsewhere.
        if line.bad is not None or (line.good is not None and trail.summary(line.good).outcome == "clean"):
            trail.allow_refusals()
        if line.bad is None:
            anchor, reference = yield from ends.find_bad(trail, line, limits, self._sought)
        else:
            anchor = line.bad
            reference = yield from ends.check_bad(trail, anchor, line.good, limits)
        trail.fix_ends(anchor, line.good)

        narrowing = self._narrowing = Narrowing(trail, line, anchor, limits)
        edges = yield from narrowing.rounds()
        self._result = SearchResult(
            edges,
            anchor,
            reference,
            narrowing.flaky,
            narrowing.unlooked,
            trail,
            narrowing.ordering,
            limits,
            narrowing.gave_up,
        )

    def outlook(self, current: Round) -> Outlook:
        """What will probably follow this round, for those who would get it ready. It changes nothing."""
        line, narrowing = self._line, self._narrowing
        if self._limits.assume_flaky or self.trail.flaky:
            return Outlook()
        if narrowing is None:
            if line.bad is None:
                return Outlook()
            # The ends are running, and are probably as claimed.
            claims = {line.bad: Tally(fails=1)}
            if line.good is not None:
                claims[line.good] = Tally(passes=1)
            return replace(_outlook_if(Narrowing(self.trail, line, line.bad, self._limits), [claims]), certain=True)
        if not self.trail.tally(narrowing.anchor).bad:
            return Outlook()
        frontiers = narrowing.frontiers()
        if not any(each.choice for each in frontiers):
            return Outlook(pairs=[(each.edge.good, each.edge.bad) for each in frontiers if each.edge.good is not None])
        futures = [{position: tally} for position in current.requests for tally in (Tally(fails=1), Tally(passes=1))]
        return _outlook_if(narrowing, futures)


def _outlook_if(narrowing: Narrowing, futures: list[dict[int, Tally]]) -> Outlook:
    return Outlook([each.choice.index for future in futures for each in narrowing.frontiers(future) if each.choice])
