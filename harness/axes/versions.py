"""The axis of one thing's versions, on which those of releases and of Pythons are built."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from harness.axes.axis import Axis, Heading, Side, bounds_of
from harness.history.refs import commit_of
from harness.model.builds import Build, came_out_before
from harness.model.families import Family
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.versions import version_of
from harness.search.line import Line, Point
from harness.system.text import count


class Versions(Axis):
    """An axis of a family's builds, oldest first. `left_out` are the pre-releases that could have been searched too."""

    def __init__(
        self,
        family: Family,
        builds: Sequence[Build],
        cell_of: Callable[[Build], Cell],
        *,
        python: str,
        good: Build | None,
        bad: Build | None,
        left_out: Sequence[Build] = (),
        scope: str | None = None,
    ) -> None:
        points = [_point(build, builds) for build in builds]
        line = Line(points, builds.index(good) if good else None, builds.index(bad) if bad else None)
        scope = scope or f"on Python {python}, in {count(len(builds), 'build')} of {family.name}"
        super().__init__(Heading(family.name, python, scope, bounds_of(line)), line)
        self._family, self._builds, self._cell_of, self._left_out = family, builds, cell_of, left_out

    def cell(self, position: int) -> Cell:
        return self._cell_of(self._builds[position])

    def side(self, position: int, record: Record) -> Side:
        build = self._builds[position]
        date = build.released[:10] if build.released else None
        commit = commit_of(build, self._family, record.publication.commit)
        return Side(build.package, build.version, date, commit, build.yanked, self._family, build)

    def remarks(self, older: int, newer: int) -> list[str]:
        low, high = self._builds[older].order, self._builds[newer].order
        between = [build for build in self._left_out if low < build.order < high]
        if not between:
            return []
        return [f"{count(len(between), 'pre-release')} between these two could narrow the answer: add --pre."]


def _point(build: Build, builds: Sequence[Build]) -> Point:
    # The last part of an order only makes it total. Builds that agree in all the rest are in no known order.
    tie = build.order[:-1]
    is_patch_release = any(version_of(build.version).release[2:])
    if not is_patch_release:  # so it is no backport
        return Point(build.version, str(build), tie)
    earlier = frozenset(position for position, other in enumerate(builds) if came_out_before(other, build))
    return Point(build.version, str(build), tie, earlier)
