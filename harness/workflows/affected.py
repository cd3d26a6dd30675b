"""Which known bugs an existing environment has, and the ways out."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from harness.analysis.by_build import build_tables
from harness.analysis.moves import Move, best_move, nearest_without
from harness.analysis.overview import Overview
from harness.environments.existing import Existing
from harness.judge import Ruling, known_judge
from harness.model.builds import Family
from harness.model.records import Record
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Config
from harness.report.terminal import Terminal
from harness.runner.measurer import Measurer
from harness.system.threads import in_parallel
from harness.workflows.probe import Place, probe


@dataclass(frozen=True)
class FoundBug:
    """A known bug that showed here, with the workarounds that were run here, by repro and name.

    `nearest` is a requirement that avoids this bug alone. `advice` is that of its family's `Move`, if that avoids it.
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
class Diagnosis:
    """What the corpus showed in one environment. `unexplained` cells neither ran clean nor showed their bug."""

    bugs: list[FoundBug]
    moves: list[Move]
    cells: list[Record]
    unexplained: list[Record]


@dataclass(frozen=True)
class _JudgedCell:
    """A cell that has been run, with its judge's ruling."""

    cell: Cell
    record: Record
    ruling: Ruling


def applicable(
    here: Existing, config: Config, repros: list[Repro], budget: float | None
) -> tuple[list[Cell], dict[str, str]]:
    """The cells to run, and why each other repro has none."""
    cells, skipped = [], {}
    for repro in repros:
        if known_judge(repro).criterion.relative:
            skipped[repro.name] = "it compares two builds"
            continue
        families = _families_for(repro, here, config)
        if not families:
            skipped[repro.name] = f"nothing installed offers {', '.join(repro.needs) or 'a known build'}"
        for family in families:
            if missing := _missing(repro, family, here):
                skipped[repro.name] = f"needs {', '.join(missing)}"
            else:
                cells.append(here.cell(repro, family, budget))
    return cells, skipped


def _families_for(repro: Repro, here: Existing, config: Config) -> list[Family]:
    """The installed family that the repro uses by name, or else each installed one that it applies to."""
    known = {family.name: family for family in [*config.families.values(), *map(config.family_of, repro.needs)]}
    installed = [family for family in known.values() if here.build_of(family) and repro.applies_to(family)]
    used = [family for family in installed if family.is_used_by(repro.imports, repro.tools)]
    return used[:1] or installed


def _missing(repro: Repro, family: Family, here: Existing) -> list[str]:
    """Requirements count by name alone: the question is about the versions that the user has."""
    wanted = {*map(name_of, repro.requirements), *repro.rules.packages}
    for need in repro.needs:
        wanted.update(family.companions.get(need, ()))
    wanted -= set(family.packages)
    for partner in family.partners:
        if partner.is_used_by(repro.imports, repro.tools) and not here.build_of(partner):
            wanted.add(partner.packages[-1])
    return sorted(wanted - here.installed.keys())


def diagnose(cells: list[Cell], measurer: Measurer, jobs: int, overview: Overview, terminal: Terminal) -> Diagnosis:
    """Runs the cells, and then the workarounds of each bug that shows. The advice comes from the `overview`."""
    judged = []
    with terminal.progress(len(cells)) as advance:
        for cell, each in in_parallel(partial(_measure, measurer), cells, jobs):
            advance(cell, each.record)
            judged.append(each)

    showing: dict[tuple[str, str], list[_JudgedCell]] = defaultdict(list)
    for each in sorted(judged, key=lambda each: (each.cell.repro.title, each.cell.family.name, each.cell.repro.name)):
        if each.ruling.is_bad:
            showing[each.cell.repro.title, each.cell.family.name].append(each)

    tables = build_tables(overview)
    moves: dict[str, Move | None] = {}
    bugs = []
    for (_, family), shown in showing.items():
        if family not in moves:
            titles = [title for title, other in showing if other == family]
            moves[family] = best_move(shown[0].record, titles, overview, tables)
        bugs.append(_found_bug(shown, measurer, overview, moves[family]))
    unexplained = [each.record for each in judged if not each.ruling.is_bad and each.record.outcome != "clean"]
    return Diagnosis(bugs, list(filter(None, moves.values())), [each.record for each in judged], unexplained)


def _measure(measurer: Measurer, cell: Cell) -> _JudgedCell:
    decision = probe(Place(measurer, cell), known_judge(cell.repro))
    return _JudgedCell(cell, decision.record, decision.judge.rule(decision.record))


def _found_bug(shown: list[_JudgedCell], measurer: Measurer, overview: Overview, move: Move | None) -> FoundBug:
    works: dict[str, dict[str, str]] = {}
    fails: dict[str, dict[str, str]] = {}
    for cell in (each.cell for each in shown):
        for name, summary in cell.repro.workarounds.items():
            tried = _measure(measurer, cell.with_workaround(name))
            if tried.ruling.is_good:
                works.setdefault(cell.repro.name, {})[name] = summary
            else:
                fails.setdefault(cell.repro.name, {})[name] = tried.record.symptom
    title, first = shown[0].cell.repro.title, shown[0].record
    return FoundBug(
        bug=title,
        package=first.package,
        version=first.version,
        repros={each.record.repro: _symptom(each) for each in shown},
        nearest=nearest_without([each.record for each in shown], title, overview),
        workarounds=works,
        failed_workarounds=fails,
        links=list(dict.fromkeys(link for each in shown for link in each.cell.repro.links)),
        advice=move.advice if move and title in move.avoids else [],
    )


def _symptom(judged: _JudgedCell) -> str:
    record = judged.record
    return record.symptom if record.failed else judged.ruling.word or record.symptom
