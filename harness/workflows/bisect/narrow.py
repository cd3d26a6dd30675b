"""Drives the pure search with real runs until every edge is found and confirmed."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import ceil, log2

from harness.model.builds import Build
from harness.runner.observer import Repeat
from harness.search.observations import Edge, Probe, Tally
from harness.search.walk import Walk
from harness.system.text import count
from harness.workflows.bisect.ends import check_good
from harness.workflows.bisect.trail import Trail

CONFIRMATIONS = 3
SAMPLE_SECONDS = 1.5  # beyond the confirmations, a quick repro is run for this long on each side
SAMPLE_GOOD, SAMPLE_BAD = 60, 20


@dataclass(frozen=True)
class Reach:
    """One direction to search in: towards a good build that was given, or else as far as the history goes."""

    newer: bool
    good: Build | None = None
    outward: bool = True


@dataclass
class Narrowing:
    """`builds` is the history, which changes only where the order of one day's builds is unknown.

    `on_pair` is told of each good and bad build that are about to be confirmed.
    """

    trail: Trail
    builds: list[Build]
    anchor: Build
    reaches: list[Reach]
    confidence: float
    seconds: float
    assume_flaky: bool
    on_pair: Callable[[Build, Build], None]
    _confirmed: set[Build] = field(default_factory=set)
    _ordered: set[Build] = field(default_factory=set)

    @property
    def flaky(self) -> bool:
        return self.assume_flaky or self.trail.flaky

    def run(self) -> list[Edge]:
        """One edge for each reach."""
        deadline = None
        while True:
            for good in filter(None, (reach.good for reach in self.reaches)):
                check_good(self.trail, good)
            if self.flaky and deadline is None:
                deadline = time.monotonic() + self.seconds
                goal = f"{self.confidence:.0%} confidence, for at most {self.seconds:g} s"
                self.trail.session.terminal.say(f"Allowing for a flaky failure: repeating up to {goal}.")
            tallies = [self.trail.tally(build) for build in self.builds]
            walks = [self._walk(reach) for reach in self.reaches]
            edges = [walk.conclude(tallies) for walk in walks]
            probes = [(probe, edge) for walk, edge in zip(walks, edges, strict=True) if (probe := walk.choose(tallies))]
            if probes and (deadline is None or time.monotonic() < deadline):
                self._probe(probes)
            elif not self._order_ties(edges) and (self.flaky or not self._confirm(edges)):
                return edges

    def foresee(self, supposed: dict[Build, Tally]) -> None:
        """Resolves the builds that would come next if these results came, so that no step waits for the index."""
        if self.flaky:
            return
        tallies = [self.trail.tally(build) + supposed.get(build, Tally()) for build in self.builds]
        for reach in self.reaches:
            if probe := self._walk(reach).choose(tallies):
                self.trail.session.measurer.resolve_ahead(self.trail.cell(self.builds[probe.index]))

    def _walk(self, reach: Reach) -> Walk:
        end = self.builds.index(reach.good) if reach.good else (len(self.builds) - 1) * reach.newer
        return Walk(self.builds.index(self.anchor), end, reach.outward, self.confidence if self.flaky else None)

    def _probe(self, probes: list[tuple[Probe, Edge]]) -> None:
        for probe, edge in probes:
            bad = self.builds[edge.bad].version
            if edge.good is None:
                status = f"Looking beyond {bad} for a good build"
            else:
                span = f"Between {self.builds[edge.good].version} and {bad}: {count(probe.suspects, 'suspect')}"
                steps = f"about {count(ceil(log2(max(2, probe.suspects))), 'step')} left"
                status = f"{span}, {steps if edge.confidence is None else f'{edge.confidence:.0%} sure of that pair'}"
            self.trail.session.terminal.say(status)
            for result in (Tally(fails=1), Tally(passes=1)):
                self.foresee({self.builds[probe.index]: result})
        self.trail.run((self.builds[probe.index], Repeat(1, probe.runs, until_failure=True)) for probe, _ in probes)

    def _confirm(self, edges: list[Edge]) -> bool:
        """Repeats the builds on either side of each edge. Returns whether there was any left to repeat."""
        samples = {self.builds[edge.bad]: SAMPLE_BAD for edge in edges if edge.good is not None}
        samples |= {self.builds[edge.good]: SAMPLE_GOOD for edge in edges if edge.good is not None}
        requests = []
        for build in (build for build in samples if build not in self._confirmed):  # the slower bad ones first
            least = max(1, CONFIRMATIONS - self.trail.real_runs(build))
            requests.append((build, Repeat(least, samples[build], SAMPLE_SECONDS)))
        if requests:
            for edge in edges:
                if edge.good is not None:
                    self.on_pair(self.builds[edge.good], self.builds[edge.bad])
            self.trail.session.terminal.say(f"Confirming {' and '.join(build.version for build, _ in requests)}")
            self.trail.run(requests)
        self._confirmed |= samples.keys()
        return bool(requests)

    def ties(self, build: Build) -> list[Build]:
        """Builds that differ from this one only in their `+commit` part, itself included."""
        return [other for other in self.builds if other.order[:3] == build.order[:3]]

    def _order_ties(self, edges: list[Edge]) -> bool:
        """Measures all of a day's builds at an edge, and puts the good ones on the good side."""
        for edge in edges:
            for build in (self.builds[index] for index in (edge.good, edge.bad) if index is not None):
                group = self.ties(build)
                if len(group) > 1 and build not in self._ordered and edge.good is not None:
                    self._ordered.update(group)
                    self.trail.run((other, Repeat()) for other in group if not self.trail.records[other])
                    start = self.builds.index(group[0])
                    group.sort(key=self._badness, reverse=edge.good > edge.bad)
                    self.builds[start : start + len(group)] = group
                    return True
        return False

    def _badness(self, build: Build) -> int:
        tally = self.trail.tally(build)
        return tally.bad - tally.good
