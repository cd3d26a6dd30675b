"""A chain of commits, each built into a wheel, between two points that are known to differ."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from harness.axes.axis import Axis, Cost, Heading, NoCell, Side
from harness.axes.pairs import Pair, Release
from harness.axes.question import Workspace
from harness.builds.commits import CommitWheels, commit_build
from harness.history.repository import Repository
from harness.model.builds import Commit
from harness.model.commits import short
from harness.model.errors import Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, name_of
from harness.search.bisection import SearchResult
from harness.search.line import Line, NoAnswer, Point

GIVE_UP_AFTER = 8  # commits that do not build, if none has yet
Revision = str | Release  # a commit, or one of the pair as it was published


class CommitCells:
    """The maker of each commit's cell: the bad release's, with the commit's wheel and all else held.

    It builds a commit once, however many searches ask.
    """

    def __init__(self, session: Workspace, pair: Pair, repository: Repository, wheels: CommitWheels) -> None:
        self.pair, self.repository = pair, repository
        self._session, self._wheels = session, wheels
        self._cells: dict[str, Cell] = {}
        self._unbuilt: dict[str, NoCell] = {}

    def is_built(self, commit: str) -> bool:
        return self._wheels.is_built(commit)

    def cell(self, commit: str) -> Cell:
        """Raises NoCell for a commit that does not build."""
        if commit in self._cells:
            return self._cells[commit]
        if commit in self._unbuilt:
            raise self._unbuilt[commit]
        if not self._cells and len(self._unbuilt) >= GIVE_UP_AFTER:
            last = self._session.measurer.scrubber()(str([*self._unbuilt.values()][-1]))
            raise NoAnswer(f"None of {GIVE_UP_AFTER} commits built, so no more were tried. The last {last}.")
        self._cells[commit] = self._with_all_else_held(self._build(commit))
        return self._cells[commit]

    def _build(self, commit: str) -> Cell:
        session, bad, package = self._session, self.pair.bad.cell, self.pair.bad.build.package
        build = commit_build(self.pair.older.build, package, commit)
        if not self.is_built(commit):
            session.terminal.say(f"Building {short(commit)}")
        others = tuple(text for text in bad.requirements if name_of(text) != package)
        cell = replace(bad, build=build, requirements=others, exact=False, held=())
        check_out = partial(self.repository.check_out, commit, offline=session.cache.locations.offline)
        try:
            with session.terminal.under_way(cell):
                wheel = self._wheels.get(commit, check_out)
        except Unavailable as cause:
            self._unbuilt[commit] = NoCell(cell, cause)
            raise self._unbuilt[commit] from None
        return replace(cell, build=replace(build, wheels=(wheel,)))

    def _with_all_else_held(self, cell: Cell) -> Cell:
        backends, own = self._session.backends, (cell.build.package, *cell.in_step)
        for release in (self.pair.bad, self.pair.good):
            others = tuple(wheel for wheel in backends.resolve(release.cell).wheels if wheel.package not in own)
            held = replace(cell, held=others)
            with suppress(Unavailable):  # the commit may require what only one of the two releases had
                backends.resolve(held)
                return held
        return cell


class Commits(Axis):
    """The axis of `revisions`, whose first and last are the ends. The `suspects` among the others are tried first."""

    def __init__(self, cells: CommitCells, revisions: Sequence[Revision], suspects: Sequence[str]) -> None:
        self._cells, self._revisions = cells, revisions
        last = len(revisions) - 1
        good, bad = (last, 0) if cells.pair.fixed else (0, last)
        first_tried = [revisions.index(commit) for commit in suspects if commit in revisions]
        line = Line([_point(revision) for revision in revisions], good, bad, first_tried)
        super().__init__(Heading(cells.repository.name, cells.pair.failure.python), line)

    def cell(self, position: int) -> Cell:
        revision = self._revisions[position]
        return revision.cell if isinstance(revision, Release) else self._cells.cell(revision)

    def side(self, position: int, record: Record) -> Side:
        revision = self._revisions[position]
        if isinstance(revision, Release):
            return Side(revision.build.package, revision.build.version)
        return Side("commit", short(revision), commit=Commit(revision, exact=True))

    def cost(self, position: int) -> Cost:
        revision = self._revisions[position]
        return Cost.HIGH if isinstance(revision, Release) or self._cells.is_built(revision) else Cost.BUILD


def _point(revision: Revision) -> Point:
    if isinstance(revision, Release):
        return Point(revision.build.version, str(revision.build))
    return Point(short(revision), f"commit {short(revision)}")


def strict_edge(found: SearchResult) -> tuple[int, int]:
    """The two positions of an answer on this axis, oldest first. The bad one fails as the release does.

    Between releases, a failure of another kind next to the bug is taken for the bug. Between commits it is as likely
    to be work that was half done, so the edge is widened to hold it.
    """
    (edge,) = found.edges
    assert edge.good is not None

    def fails_as_the_release(position: int) -> bool:
        failure = found.trail.failure(position)
        if failure is None:
            return False
        ruling = found.trail.judge.rule(failure)
        if ruling.is_bad or not ruling.differs:
            return True
        # One crash may word itself in several ways, but an error with another message is another error.
        return failure.ending == found.reference.ending and failure.ending != "error"

    outward = range(edge.bad, -1, -1) if edge.newer else range(edge.bad, len(found.trail.points))
    bad = next(filter(fails_as_the_release, outward), outward[-1])
    return min(edge.good, bad), max(edge.good, bad)
