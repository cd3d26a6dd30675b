"""Runs the corpus in an existing environment, to tell which known bugs it has."""

from __future__ import annotations

from functools import partial

from harness.analysis.diagnosis import Diagnosis, JudgedCell, diagnosis_of
from harness.analysis.overview import Overview
from harness.environments.existing import Existing
from harness.judge import known_judge
from harness.model.families import Family
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Config
from harness.report.terminal import Terminal
from harness.runner.measurer import Measurer
from harness.system.threads import in_parallel, map_parallel
from harness.workflows.probe import Place, probe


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
        showing = [each.cell for each in judged if each.ruling.is_bad]
        variants = [cell.with_workaround(name) for cell in showing for name in cell.repro.workarounds]
        workarounds = map_parallel(partial(_measure, measurer), variants, jobs)
    return diagnosis_of(judged, workarounds, overview)


def _measure(measurer: Measurer, cell: Cell) -> JudgedCell:
    decision = probe(Place(measurer, cell), known_judge(cell.repro))
    return JudgedCell(cell, decision.record, decision.judge.rule(decision.record))
