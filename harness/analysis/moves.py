"""Whether to move from a build, where to, and at what cost.

Every move is to a build that is no worse than the one it starts from: see `BuildBugs.is_no_worse_than`. Where there is
none, the answer is to stay.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from harness.analysis.advice import Advice, WayOut, choose, nearest_first, ways_out_of
from harness.analysis.by_build import ANY_PYTHON, BuildBugs, BuildTable, build_tables
from harness.analysis.findings import Finding
from harness.analysis.overview import Overview
from harness.analysis.standings import case_of
from harness.model.builds import TREE, Build
from harness.model.records import Record
from harness.model.versions import minor_of


@dataclass(frozen=True)
class Move:
    """The step from the build `start` to that of the `advice`. With no advice, the answer is to stay.

    `before` and `after` are the bugs on either side. Where staying means keeping one bug that was asked about,
    `declined` is the move that would avoid it.
    """

    start: Build
    advice: Advice | None
    before: BuildBugs
    after: BuildBugs
    declined: Move | None = None
    # Whether, that one bug aside, there is a better build than the start.
    has_better_build: bool = False

    @classmethod
    def staying(cls, start: Build, bugs: BuildBugs) -> Move:
        return cls(start, None, bugs, bugs)

    @property
    def stay(self) -> bool:
        return self.advice is None

    @property
    def target(self) -> Build:
        return self.advice.build if self.advice else self.start

    @property
    def downgrade(self) -> bool:
        return self.target.order < self.start.order

    @property
    def avoids(self) -> list[str]:
        return sorted(self.before.has & self.after.free_of)

    @property
    def brings(self) -> list[str]:
        """The bugs there that the start is not known to have."""
        return sorted(self.after.has - self.before.has)

    @property
    def keeps(self) -> list[str]:
        return sorted(self.after.has & self.before.has)

    @property
    def unknown(self) -> list[str]:
        return sorted((self.after.unknown | self.before.has) - self.after.has - self.after.free_of)


@dataclass(frozen=True)
class Installed:
    """One family's build in a user's environment, with the titles of the bugs that were `found` or `passed` there."""

    setting: str
    build: Build
    found: frozenset[str] = frozenset()
    passed: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Option:
    """A way out, and the bugs that it leads to."""

    way: WayOut
    bugs: BuildBugs

    @property
    def safety(self) -> tuple[object, ...]:
        """Releases before prereleases, then by the bugs that each is free of and has, and of equals the newest."""
        build = self.way.build
        return not build.prerelease, len(self.bugs.free_of), -len(self.bugs.has), self.way.clears, build.order


class Adviser:
    """The one source of advice. It goes by all the results, even if the overview is of only some cells."""

    def __init__(self, overview: Overview) -> None:
        self._overview = overview.whole
        self.tables = build_tables(self._overview)
        self._options: dict[tuple[str, str], list[_Option]] = {}

    def setting(self, mine: Record) -> str:
        """That of the releases to move to. Neither the user's own variables nor a build tree make it another."""
        options = tuple(option for option in mine.variant.options if option != TREE)
        return self._overview.setting(replace(mine, variant=replace(mine.variant, env=(), options=options)))

    def for_build(self, setting: str, build: Build, python: str = ANY_PYTHON) -> Move | None:
        """None if no release has run clean on this Python."""
        return self.for_environment([Installed(setting, build)], python)

    def for_environment(self, in_step: Sequence[Installed], python: str, moving: Collection[str] = ()) -> Move | None:
        """The move of the first of these builds, which the others must follow to the same version.

        The bugs of all count together. `moving` are other packages that move with it.
        """
        first, *others = in_step
        options = self._ran_clean(first.setting, python)
        if not options:
            return None
        before = self._bugs_at(in_step, [each.build for each in in_step], python)
        better = []
        for option in options if before.has else ():  # no build is better than one that has no known bug
            followers = [self.in_step_with(option.way.build, other.setting) for other in others]
            if None in followers:
                continue
            after = self._bugs_at(in_step, [option.way.build, *filter(None, followers)], python)
            is_a_trade = before.is_no_worse_than(after)
            if after.is_no_worse_than(before) and not is_a_trade and before.has & after.free_of:
                better.append(replace(option, bugs=after))
        if not better:
            return Move.staying(first.build, before)
        best = max(better, key=lambda option: option.safety)
        return Move(first.build, choose([_with_packages(best.way, moving)]), before, best.bugs)

    def in_step_with(self, build: Build, setting: str) -> Build | None:
        """Another family's release of the same version."""
        builds = self.tables[setting].builds if setting in self.tables else self._overview.results.history(setting)
        return next((other for other in builds if other.version == build.version and not other.yanked), None)

    def for_bug(self, finding: Finding) -> Move | None:
        """For a user of the newest build that has the bug. None if no release is known to be without it."""
        if not finding.affected or finding.is_of_trees:
            return None
        example = finding.windows[-1].bugs[-1]
        table = self.tables.get(self._overview.setting(example))
        finding_in_all = table.findings.get(self._overview.title(example)) if table else None
        if table is None or finding_in_all is None:
            return None
        last = finding_in_all.windows[-1].standings[-1]
        # A pass where the last bad build fails says more than one where only an earlier build did.
        ways = _advisable(ways_out_of(finding_in_all.standings, set(map(case_of, last.bugs))))
        ways = ways or _advisable(ways_out_of(finding_in_all.standings, finding_in_all.showing))
        options = sorted((_Option(way, table.summary(way.build)) for way in ways), key=lambda option: option.safety)
        if not options:
            return None
        before = table.summary(last.build)
        no_worse = [option for option in options if option.bugs.is_no_worse_than(before)]
        best = (no_worse or options)[-1]
        move = Move(last.build, choose([best.way], by_patch=finding_in_all.by_patch), before, best.bugs)
        if no_worse:
            return move
        overall = self.for_build(table.setting, last.build)
        has_better_build = overall is not None and not overall.stay
        return replace(Move.staying(last.build, before), declined=move, has_better_build=has_better_build)

    def nearest_without(self, title: str, failures: Sequence[Record], mine: Installed) -> Advice | None:
        """The closest build that is no worse, on which the scripts that failed here ran clean on this Python."""
        table = self.tables.get(mine.setting)
        if table is None or title not in table.findings:
            return None
        python, platform = minor_of(failures[0].python), failures[0].environment.platform
        scripts = {record.filing.code_digest for record in failures}
        finding = table.findings[title]
        cases = {
            case_of(record)
            for record in finding.records
            if (minor_of(record.python), record.environment.platform) == (python, platform)
            and record.filing.code_digest in scripts
        }
        before = self._bugs_at([mine], [mine.build], python)
        ways = ways_out_of(finding.standings, cases)
        ways = [way for way in ways if table.summary(way.build, python).is_no_worse_than(before)]
        return choose(nearest_first(ways, mine.build))

    def to_pin(self, failure: Record, advice: Advice) -> Move:
        """What a pin that was found for the user's own bug means for the known ones."""
        table, python = self.tables.get(self.setting(failure)), minor_of(failure.python)
        start = release_of(failure)
        if advice.runs[0].family != failure.family or not failure.package:
            start = advice.build  # the two are of different histories, so neither is the older
        if table is None:
            return Move(start, advice, BuildBugs(), BuildBugs())
        return Move(start, advice, table.summary(start, python), table.summary(advice.build, python))

    def _ran_clean(self, setting: str, python: str) -> list[_Option]:
        if (setting, python) not in self._options:
            table = self.tables.get(setting)
            self._options[setting, python] = _options_in(table, python) if table else []
        return self._options[setting, python]

    def _bugs_at(self, in_step: Sequence[Installed], builds: Sequence[Build], python: str) -> BuildBugs:
        """If each of those installed were replaced by one of these builds."""
        together = BuildBugs()
        for installed, build in zip(in_step, builds, strict=True):
            table = self.tables.get(installed.setting)
            bugs = table.summary(build, python) if table else BuildBugs()
            if build == installed.build:
                bugs = bugs.after(installed.found, installed.passed)
            together = together.beside(bugs)
        return together


def release_of(mine: Record) -> Build:
    """A build tree stands among the releases where it says it does, or else after them all. It equals none of them."""
    return replace(mine.build, version=f"{mine.release.public}+tree") if mine.is_tree else mine.build


def _options_in(table: BuildTable, python: str) -> list[_Option]:
    ways = (WayOut(each, table.clean_runs(each, python), others_matter=each in table.disputed) for each in table.builds)
    return [_Option(way, table.summary(way.build, python)) for way in _advisable(ways)]


def _advisable(ways: Iterable[WayOut]) -> list[WayOut]:
    return [way for way in ways if way.can_be_advised]


def _with_packages(way: WayOut, packages: Collection[str]) -> WayOut:
    """With only the runs whose environments have the most of these, so that the advice pins them too."""

    def present(run: Record) -> int:
        return len(run.environment.installed.keys() & packages)

    most = max(map(present, way.runs))
    return replace(way, runs=[run for run in way.runs if present(run) == most])
