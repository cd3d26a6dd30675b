"""One question's searches, which share a bench and add to one trail."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from harness.model.bisections import Step
from harness.model.repros import Repro
from harness.search import criteria, outlook
from harness.search.bisection import Search
from harness.search.criteria import Criterion
from harness.search.narrow import Limits
from harness.search.trail import NoAnswer
from harness.workflows.bisect.axes.axis import Axis
from harness.workflows.bisect.bench import Bench, steps
from harness.workflows.bisect.conclude import Conclusion, conclude
from harness.workflows.bisect.isolate import equalized
from harness.workflows.bisect.pairs import Pair, PairKey, pairs_of
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session


@dataclass(frozen=True)
class Result:
    """Of one search. `stop` is why it found no edge, if it did not."""

    axis: Axis
    search: Search
    conclusion: Conclusion
    stop: NoAnswer | None = None

    @property
    def same_bug(self) -> Criterion:
        """For a further search, whose bad end must show the bug as this one's first edge did."""
        trail, edges = self.search.trail, self.search.edges
        failures = [failure for edge in edges[:1] if (failure := trail.failure(edge.bad))]
        return trail.criterion.with_bad_end([*failures, *filter(None, [self.search.reference])])


class Inquiry:
    def __init__(self, session: Session, question: Question, repro: Repro) -> None:
        self.session, self.question, self.repro = session, question, repro
        self.bench = Bench(session.measurer, session.local, session.results, session.terminal)
        self.steps: list[Step] = []
        self.pairs: dict[PairKey, Pair] = {}

    def search(
        self, axis: Axis, criterion: Criterion | None = None, *, named: bool = False, flaky: bool = False
    ) -> Result:
        """If `named`, the trail says of each step what it is a version of. The bug may be known to be `flaky`."""
        question, repro = self.question, self.repro
        limits = Limits(
            question.confidence, question.seconds, question.flaky or flaky, self.session.local.jobs, axis.guide
        )
        is_described = repro.expectations and not (question.match or repro.judging.kinds)
        criterion = criterion or criteria.asked(question.match, repro.judging)
        search = Search(
            axis.points, criterion, axis.good, axis.bad, limits, criteria.known(repro) if is_described else None
        )
        before = len(self.bench.probes)
        try:
            self._drive(search, axis)
            result = Result(axis, search, conclude(search, axis, self.bench))
            self.pairs.update(pairs_of(search, axis))
        except NoAnswer as why:
            result = Result(axis, search, Conclusion(str(why), answered=False), why)
        start = 1 + max((step.position for step in self.steps), default=-1)
        for step in steps(self.bench.probes[before:], search.trail):
            version = f"{axis.name} {step.version}" if named else step.version
            self.steps.append(
                replace(step, version=version, held=step.held and axis.isolates, position=start + step.position)
            )
        return result

    def _drive(self, search: Search, axis: Axis) -> None:
        """Gives the search what is known of each position, and then every run that it asks for."""
        bench, prefetcher = self.bench, self.session.prefetcher
        for position in filter(axis.is_at_hand, search.span):
            if known := bench.recall(position, axis.cell(position)):
                search.trail.add(position, [known])
        for current in search.rounds():
            if current.remark:
                bench.say(current.remark)
            ahead = outlook.after(search, current)
            prefetcher.resolve(map(axis.cell, ahead.positions if axis.looks_ahead else ()))
            for good, bad in ahead.pairs if axis.isolates else ():
                prefetcher.start(partial(equalized, bench.backend, axis.cell(bad), axis.cell(good)))
            cells = {at: replace(axis.cell(at), stop_after=current.stop_after) for at in current.requests}
            for position in current.requests:
                if cause := axis.obstacle(position):
                    search.trail.add(position, [bench.refuse(position, cells.pop(position), cause)])
            for position, records in bench.run({at: (cells[at], current.requests[at]) for at in cells}).items():
                search.trail.add(position, records)
