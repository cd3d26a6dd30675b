"""What the axes whose positions are versions of one thing have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from harness.model.builds import Build, Family, came_out_before, version_of
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.trail import Point
from harness.sources.commits import commit_of, compare_link
from harness.system.text import count
from harness.workflows.bisect.axes.axis import Axis, Side


class Builds(Axis):
    """`left_out` are the pre-releases that could have been searched too."""

    def __init__(
        self,
        family: Family,
        builds: list[Build],
        cell: Callable[[Build], Cell],
        python: str,
        ends: tuple[Build | None, Build | None],
        left_out: Sequence[Build] = (),
    ) -> None:
        self._family, self._builds, self._cell, self._left_out = family, builds, cell, left_out
        self.name, self.python = family.name, python
        self.scope = f"on Python {python}, in {count(len(builds), 'build')} of {family.name}"
        self.points = [Point(b.version, str(b), b.order[:-1], _out_before(b, builds)) for b in builds]
        self.good, self.bad = (builds.index(end) if end else None for end in ends)

    def cell(self, position: int) -> Cell:
        return self._cell(self._builds[position])

    def side(self, position: int, record: Record) -> Side:
        build = self._builds[position]
        commit = commit_of(build, self._family, record.commit)
        return Side(build.package, build.version, build.released and build.released[:10], commit, build.yanked)

    def release(self, position: int) -> tuple[Family, Build]:
        return self._family, self._builds[position]

    def link(self, older: Side, newer: Side) -> str | None:
        return compare_link(self._family, older.commit, newer.commit)

    def remarks(self, older: int, newer: int) -> list[str]:
        low, high = self._builds[older].order, self._builds[newer].order
        if between := sum(low < build.order < high for build in self._left_out):
            return [f"{count(between, 'pre-release')} between these two could narrow the answer: add --pre."]
        return []


def _out_before(build: Build, builds: list[Build]) -> frozenset[int]:
    if not any(version_of(build.version).release[2:]):  # only a patch release can be a backport
        return frozenset()
    return frozenset(position for position, other in enumerate(builds) if came_out_before(other, build))
