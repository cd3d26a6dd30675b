"""A chain of commits, each built into a wheel, between two points that are known to differ."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from harness.environments.commit_wheels import CommitWheels
from harness.model.builds import Build, Commit, version_of
from harness.model.commits import short
from harness.model.errors import Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, name_of
from harness.search.guides import favouring
from harness.search.trail import NoAnswer, Point
from harness.sources.repository import Repository
from harness.workflows.bisect.axes.axis import Axis, Side
from harness.workflows.bisect.inquiry import Inquiry
from harness.workflows.bisect.pairs import Pair, Release

GIVE_UP_AFTER = 8  # commits that do not build, if none has yet
Stop = str | Release  # a commit, or one of the pair as it was published


class Workshop:
    """Makes each commit's cell, once: the bad release's, with the commit's wheel and all else held."""

    def __init__(self, inquiry: Inquiry, pair: Pair, repository: Repository, wheels: CommitWheels) -> None:
        self.pair, self.repository, self.wheels = pair, repository, wheels
        self.package = pair.bad.build.package
        self.obstacles: dict[str, Unavailable] = {}
        self._session = inquiry.session
        self._cells: dict[str, Cell] = {}

    def cell(self, commit: str) -> Cell:
        if commit not in self._cells:
            if len(self.obstacles) == len(self._cells) >= GIVE_UP_AFTER:
                last = self._session.measurer.scrubber()(str([*self.obstacles.values()][-1]))
                raise NoAnswer(f"None of {GIVE_UP_AFTER} commits built, so no more were tried. The last {last}.")
            self._cells[commit] = self._make(commit)
        return self._cells[commit]

    def _make(self, commit: str) -> Cell:
        # Many commits build as one version, so each is given a version of its own, which no release has.
        build = Build(self.package, f"{version_of(self.pair.older.build.version).public}+g{short(commit)}")
        if not self.wheels.is_built(commit):
            self._session.terminal.say(f"Building {short(commit)}")
        offline = self._session.cache.locations.offline
        bad = self.pair.bad.cell
        others = tuple(text for text in bad.requirements if name_of(text) != self.package)
        cell = replace(bad, build=build, requirements=others, exact=False, held=())
        try:
            with self._session.terminal.under_way(cell):
                wheel = self.wheels.get(commit, partial(self.repository.check_out, commit, offline=offline))
        except Unavailable as cause:
            self.obstacles[commit] = cause
            return cell
        cell = replace(cell, build=replace(build, wheels=(wheel,)))
        backend, own = self._session.backends, (self.package, *bad.in_step)
        for release in (self.pair.bad, self.pair.good):
            held = replace(cell, held=tuple(w for w in backend.resolve(release.cell).wheels if w.package not in own))
            with suppress(Unavailable):  # the commit may require what only one of the two releases had
                backend.resolve(held)
                return held
        return cell


class Commits(Axis):
    """The first and the last of the `stops` are the ends. The `suspects` among the others are tried first."""

    looks_ahead = is_cheap = False

    def __init__(self, workshop: Workshop, stops: Sequence[Stop], suspects: Sequence[str]) -> None:
        self._workshop, self.stops = workshop, stops
        self.name, self.python, self.scope = workshop.repository.name, workshop.pair.failure.python, ""
        self.points = [
            Point(short(stop), f"commit {short(stop)}")
            if isinstance(stop, str)
            else Point(stop.build.version, str(stop.build))
            for stop in stops
        ]
        last = len(stops) - 1
        self.good, self.bad = (last, 0) if workshop.pair.fixed else (0, last)
        self.guide = favouring([stops.index(commit) for commit in suspects if commit in stops])

    def cell(self, position: int) -> Cell:
        stop = self.stops[position]
        return self._workshop.cell(stop) if isinstance(stop, str) else stop.cell

    def is_at_hand(self, position: int) -> bool:
        stop = self.stops[position]
        return not isinstance(stop, str) or self._workshop.wheels.is_built(stop)

    def obstacle(self, position: int) -> Unavailable | None:
        stop = self.stops[position]
        return self._workshop.obstacles.get(stop) if isinstance(stop, str) else None

    def side(self, position: int, record: Record) -> Side:
        stop = self.stops[position]
        if isinstance(stop, str):
            return Side("commit", short(stop), commit=Commit(stop, exact=True))
        return Side(stop.build.package, stop.build.version)
