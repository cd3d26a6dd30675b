"""From the corpus's runs in one environment: which known bugs it has, and the ways out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from harness.analysis.moves import Adviser, Installed, Move, release_of
from harness.analysis.overview import Overview
from harness.analysis.symptoms import shown_fields, symptom_of
from harness.judge import Ruling
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.versions import minor_of
from harness.store.codec import Fields


@dataclass(frozen=True)
class FoundBug:
    """A known bug that showed here, with the workarounds that were run here, by repro and name.

    `nearest` is a requirement that avoids this bug alone. `advice` is that of its family's move, if that avoids it.
    """

    bug: str
    package: str | None
    version: str | None
    repros: dict[str, str]
    nearest: str | None
    workarounds: dict[str, dict[str, str]]
    failed_workarounds: dict[str, dict[str, str]]
    links: list[str]
    advice: list[str]


@dataclass(frozen=True)
class FamilyMove:
    """A `move` of the first of some families that are released in step, and all else that it takes.

    `targets` has a requirement for each of those families. `together` are the requirements of all that is installed
    here and must move too, and `unpinned` the names of those that were never run with the new build. `remove` are
    packages that it replaces under another name.
    """

    move: Move
    python: str
    start: str
    targets: dict[str, str]
    together: tuple[str, ...] = ()
    unpinned: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()

    @property
    def requirements(self) -> list[str]:
        if not self.move.advice:
            return list(self.targets.values())
        following = {requirement.partition("==")[0] for requirement in self.together}
        others = [pin for pin in self.move.advice.others if pin.partition("==")[0] not in following]
        return [self.move.advice.requirement, *self.together, *others]


@dataclass(frozen=True)
class Diagnosis:
    """What the corpus showed in one environment. `unexplained` cells neither ran clean nor showed their bug."""

    bugs: list[FoundBug]
    moves: list[FamilyMove]
    cells: list[Record]
    unexplained: list[Record]
    # The cells, as --json gives them.
    fields: list[Fields]


@dataclass(frozen=True)
class JudgedCell:
    """A cell that has been run, with its judge's ruling."""

    cell: Cell
    record: Record
    ruling: Ruling

    @property
    def symptom(self) -> str:
        word = symptom_of(self.record, self.ruling)
        return self.record.ending if word == self.record.outcome else word


def diagnosis_of(judged: list[JudgedCell], workarounds: list[JudgedCell], overview: Overview) -> Diagnosis:
    """The `workarounds` are those of the cells that showed their bug. The advice comes from the `overview`."""
    showing: dict[tuple[str, str], list[JudgedCell]] = defaultdict(list)
    for each in sorted(judged, key=lambda each: (each.cell.repro.title, each.cell.family.name, each.cell.repro.name)):
        if each.ruling.is_bad:
            showing[each.cell.repro.title, each.cell.family.name].append(each)

    adviser = Adviser(overview)
    moves: list[FamilyMove] = []
    bugs = []
    for (_, family), shown in showing.items():
        move = next((move for move in moves if family in move.targets), None)
        if move is None and (move := _move(shown[0], judged, adviser)):
            moves.append(move)
        bugs.append(_found_bug(shown, judged, workarounds, adviser, move))
    unexplained = [each.record for each in judged if not each.ruling.is_bad and each.record.outcome != "clean"]
    fields = [shown_fields(each.record, each.cell.repro.title, each.ruling) for each in judged]
    return Diagnosis(bugs, moves, [each.record for each in judged], unexplained, fields)


def _installed(family: Family, judged: list[JudgedCell], adviser: Adviser) -> Installed | None:
    """A family's build here, and what its repros showed. One that no repro is about may be installed all the same."""
    own = [each for each in judged if each.cell.family.name == family.name]
    if own:
        found = frozenset(each.cell.repro.title for each in own if each.ruling.is_bad)
        passed = frozenset(each.cell.repro.title for each in own if each.ruling.is_good)
        return Installed(adviser.setting(own[0].record), release_of(own[0].record), found, passed - found)
    present = _packages(judged)
    for era, package in reversed(list(enumerate(family.packages))):
        if package in present:
            setting = adviser.setting(replace(judged[0].record, family=family.name))
            return Installed(setting, Build(package, present[package], era=era))
    return None


def _packages(judged: list[JudgedCell]) -> Mapping[str, str]:
    return {name: version for each in judged for name, version in each.record.environment.installed.items()}


def _move(failing: JudgedCell, judged: list[JudgedCell], adviser: Adviser) -> FamilyMove | None:
    """The family with the most known bugs leads, if it has run on this Python, and its partners here follow."""
    python, family = minor_of(failing.record.python), failing.cell.family
    here = {each.name: build for each in (family, *family.partners) if (build := _installed(each, judged, adviser))}
    companions = {name for each in (family, *family.partners) for names in each.companions.values() for name in names}
    moving = (companions & _packages(judged).keys()) - {each.build.package for each in here.values()}
    for leader in (name for setting in adviser.tables for name in here if here[name].setting == setting):
        in_step = {leader: here[leader]} | here
        move = adviser.for_environment(list(in_step.values()), python, moving)
        if move is None:
            continue
        start = (
            "this build tree" if failing.record.is_tree else " and ".join(str(each.build) for each in in_step.values())
        )
        if move.advice is None:
            builds = {name: each.build for name, each in in_step.items()}
            if failing.record.is_tree:
                builds = {family.name: failing.record.build}
            return FamilyMove(move, python, start, {name: build.requirement for name, build in builds.items()})
        targets = {
            name: adviser.in_step_with(move.target, each.setting) or move.target for name, each in in_step.items()
        }
        ran_with = move.advice.runs[0].environment.installed
        followers = [build.requirement for name, build in targets.items() if name != leader]
        channel = move.advice.requirement.removesuffix(move.target.requirement)
        return FamilyMove(
            move,
            python,
            start,
            targets={name: build.requirement for name, build in targets.items()} | {leader: move.advice.requirement},
            together=(*followers, *(f"{channel}{name}=={ran_with[name]}" for name in sorted(moving & ran_with.keys()))),
            unpinned=tuple(sorted(moving - ran_with.keys())),
            remove=tuple(
                each.build.package for name, each in in_step.items() if each.build.package != targets[name].package
            ),
        )
    return None


def _found_bug(
    shown: list[JudgedCell],
    judged: list[JudgedCell],
    workarounds: list[JudgedCell],
    adviser: Adviser,
    move: FamilyMove | None,
) -> FoundBug:
    works: dict[str, dict[str, str]] = {}
    fails: dict[str, dict[str, str]] = {}
    for cell in (each.cell for each in shown):
        for name, summary in cell.repro.workarounds.items():
            tried = next(each for each in workarounds if each.cell == cell.with_workaround(name))
            if tried.ruling.is_good:
                works.setdefault(cell.repro.name, {})[name] = summary
            else:
                fails.setdefault(cell.repro.name, {})[name] = tried.symptom
    title, first = shown[0].cell.repro.title, shown[0].record
    mine = _installed(shown[0].cell.family, judged, adviser)
    nearest = mine and adviser.nearest_without(title, [each.record for each in shown], mine)
    return FoundBug(
        bug=title,
        package=first.package,
        version=first.version,
        repros={each.record.repro: each.symptom for each in shown},
        nearest=nearest.requirement if nearest else None,
        workarounds=works,
        failed_workarounds=fails,
        links=list(dict.fromkeys(link for each in shown for link in each.cell.repro.links)),
        advice=move.requirements if move and title in move.move.avoids else [],
    )
