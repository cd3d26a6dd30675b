"""What the records say about one bug in one family's history: its windows and their fixes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.analysis.groups import pythons_of
from harness.analysis.standings import Case, Standing, case_of, standings_of, windows_of
from harness.analysis.symptoms import Symptoms
from harness.model.builds import Build, came_out_before
from harness.model.errors import abridge
from harness.model.records import Record
from harness.model.versions import minor_of


@dataclass(frozen=True)
class Neighbour:
    """The nearest clean build on one side of a window."""

    standing: Standing
    # How many builds lie between it and the window, with no answer.
    gap: int
    # Whether it passed on every Python on which the window's nearest build shows the bug.
    on_every_python: bool


@dataclass(frozen=True)
class Window:
    """The builds from a first bad one to a last, with no clean one between, and what lies on either side."""

    standings: Sequence[Standing]
    before: Neighbour | None
    after: Neighbour | None
    # Why the very next build, though clean, cannot be called the fix.
    objection: str | None
    # The first later build that was measured, whatever it showed.
    next_measured: Standing | None

    @property
    def bugs(self) -> list[Record]:
        return [record for standing in self.standings for record in standing.bugs]

    @property
    def fix(self) -> Build | None:
        if self.after and self.after.gap == 0 and not self.objection:
            return self.after.standing.build
        return None


@dataclass(frozen=True)
class Finding:
    """What the records say about one bug in one setting: a family, with whatever else sets its cells apart."""

    setting: str
    records: Sequence[Record]
    standings: list[Standing]
    windows: list[Window]
    # The cases in which the bug has shown.
    showing: set[Case]
    # Whether two patch releases of one Python were run, so that they must be named in full.
    by_patch: bool

    @property
    def family(self) -> str | None:
        return self.records[0].family

    @property
    def is_of_trees(self) -> bool:
        """Whether its builds are folders, none of which can be pinned."""
        return self.records[0].is_tree

    @property
    def affected(self) -> bool:
        return bool(self.showing)

    @property
    def fixed_in(self) -> list[Build]:
        return [window.fix for window in self.windows if window.fix]

    @property
    def bad_cells(self) -> int:
        runs = [record for standing in self.standings if standing.state == "bad" for record in standing.records]
        return len([record for record in runs if case_of(record) in self.showing])


def conclude(
    setting: str, records: Sequence[Record], history: Sequence[Build], symptoms: Symptoms, held: Sequence[Record] = ()
) -> Finding:
    """`held` are runs of these builds with a neighbour's other packages."""
    standings = standings_of(records, history, symptoms, held)
    pythons = {record.on_python for record in records if record.has_verdict}
    by_patch = len(pythons) > len(set(map(minor_of, pythons)))
    windows = [_window(standings, span, symptoms, by_patch) for span in windows_of(standings)]
    showing = {case_of(record) for standing in standings for record in standing.bugs}
    return Finding(setting, records, standings, windows, showing, by_patch)


def _window(standings: list[Standing], span: range, symptoms: Symptoms, by_patch: bool) -> Window:
    earlier, inside, later = standings[: span.start], standings[span.start : span.stop], standings[span.stop :]
    before, after = _neighbour(inside[0], reversed(earlier)), _neighbour(inside[-1], later)
    objection = _objection(inside, later, symptoms, by_patch) if after and after.gap == 0 else None
    next_measured = next((standing for standing in later if standing.measured), None)
    return Window(inside, before, after, objection, next_measured)


def _neighbour(edge: Standing, outward: Iterable[Standing]) -> Neighbour | None:
    failing = {record.on_python for record in edge.bugs}
    for gap, standing in enumerate(outward):
        if standing.is_measured_clean:
            passing = {record.on_python for record in standing.passes}
            return Neighbour(standing, gap, on_every_python=failing <= passing)
    return None


def _objection(inside: list[Standing], later: list[Standing], symptoms: Symptoms, by_patch: bool) -> str | None:
    """Why the clean build that follows a window cannot be called its fix."""
    clean = later[0]
    if inside[-1].disputed or clean.disputed:
        return "but another package makes the difference"
    if all(came_out_before(clean.build, standing.build) for standing in inside):
        return "which came out earlier"

    # A case is open if it showed the bug when it was last run, and did not pass on the clean build.
    passed = set(map(case_of, clean.passes))
    showed = {case_of(record) for standing in inside for record in standing.bugs}
    last_runs = {case_of(r): r for standing in inside for r in standing.records if r.has_verdict or symptoms.is_bug(r)}
    open_cases = {case for case in showed - passed if symptoms.is_bug(last_runs[case])}
    never_passed = {case.repro for case in open_cases} - {case.repro for case in passed}
    if never_passed:
        return f"not shown for {abridge(sorted(never_passed))}"
    if not passed & showed:
        return "the bug was seen only on other Pythons"

    # An open case is settled by the next build that was run in it.
    for standing in later[1:]:
        for record in standing.records:
            if record.has_verdict and case_of(record) in open_cases:
                if symptoms.is_bug(record):
                    return f"but {standing.build.version} still fails on {pythons_of([record], by_patch=by_patch)}"
                open_cases.remove(case_of(record))
    return None
