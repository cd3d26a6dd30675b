"""Which known bugs an existing environment has, and the ways out."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial

from harness.environments.existing import Existing
from harness.model.builds import minor_of
from harness.model.records import Record
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Config
from harness.report.advice import safe
from harness.report.by_build import Lineage, lineages
from harness.report.overview import Overview
from harness.report.standings import place_of
from harness.report.terminal import Terminal
from harness.runner.measurer import Measurer
from harness.search import criteria
from harness.system.threads import in_parallel
from harness.workflows.probe import Place, probe


@dataclass(frozen=True)
class Bug:
    """The workarounds, by repro and name, ran here.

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
class Move:
    """A family's build with the fewest known bugs on this Python, and the whole environment that it ran in.

    Of the bugs found here it `avoids` some. Others `remain` there, found here or not, or are `unknown` there.
    """

    family: str
    python: str
    requirement: str
    installed: bool
    advice: list[str]
    avoids: list[str]
    remain: list[str]
    unknown: list[str]


@dataclass
class Diagnosis:
    bugs: list[Bug] = field(default_factory=list)
    best: list[Move] = field(default_factory=list)
    cells: list[Record] = field(default_factory=list)
    unexplained: list[Record] = field(default_factory=list)


def diagnose(cells: list[Cell], measurer: Measurer, jobs: int, overview: Overview, terminal: Terminal) -> Diagnosis:
    diagnosis = Diagnosis()
    found: dict[tuple[str, str], list[tuple[Cell, Record]]] = defaultdict(list)
    with terminal.progress(len(cells)) as advance:
        for cell, record in in_parallel(partial(_measure, measurer), cells, jobs):
            advance(cell, record)
            diagnosis.cells.append(record)
            if criteria.known(cell.repro).shows_bug(record):
                found[cell.repro.title, cell.family.name].append((cell, record))
            elif record.outcome != "clean":
                diagnosis.unexplained.append(record)
    moves: dict[str, Move | None] = {}
    known = lineages(overview)
    for (_, family), shown in sorted(found.items(), key=lambda item: item[0]):
        if family not in moves:
            mine, titles = shown[0][1], sorted(title for title, other in found if other == family)
            moves[family] = best_move(known.get(_setting(mine, overview)), mine, titles)
        shown.sort(key=lambda pair: pair[0].repro.name)
        diagnosis.bugs.append(_bug(shown, measurer, overview, moves[family]))
    diagnosis.best = list(filter(None, moves.values()))
    return diagnosis


def _setting(mine: Record, overview: Overview) -> str:
    """The user's own variables do not make their build one of another history."""
    return overview.setting(replace(mine, env=()))


def best_move(lineage: Lineage | None, mine: Record, found: list[str]) -> Move | None:
    python = minor_of(mine.python)
    if not (lineage and (best := lineage.best(python))):
        return None
    build = best.advice.build
    installed = build.package == mine.package and mine.is_version(build.version)
    avoids = [] if installed else [title for title in found if title in lineage.titles(build, "clean", python)]
    # What has just failed here outweighs any stored pass of the same build.
    remain = list(dict.fromkeys([*best.remain, *found])) if installed else best.remain
    unknown = [title for title in dict.fromkeys([*best.unknown, *found]) if title not in (*avoids, *remain)]
    advice = best.advice
    return Move(mine.family or "", python, advice.requirement, installed, advice.requirements, avoids, remain, unknown)


def _measure(measurer: Measurer, cell: Cell) -> Record:
    return probe(Place(measurer, cell), criteria.known(cell.repro), None, 1)[0]


def _bug(shown: list[tuple[Cell, Record]], measurer: Measurer, overview: Overview, move: Move | None) -> Bug:
    works: dict[str, dict[str, str]] = defaultdict(dict)
    fails: dict[str, dict[str, str]] = defaultdict(dict)
    for cell, _ in shown:
        for workaround, summary in cell.repro.workarounds.items():
            tried = _measure(measurer, replace(cell, workaround=workaround))
            if criteria.known(cell.repro).judge(tried).meaning == "good":
                works[cell.repro.name][workaround] = summary
            else:
                fails[cell.repro.name][workaround] = tried.symptom
    cell, first = shown[0]
    links = list(dict.fromkeys(link for cell, _ in shown for link in cell.repro.links))
    symptoms = {r.repro: r.symptom if r.failed else criteria.known(c.repro).word for c, r in shown}
    nearest = nearest_without([record for _, record in shown], cell.repro.title, overview)
    advice = move.advice if move and cell.repro.title in move.avoids else []
    return Bug(
        cell.repro.title, first.package, first.version, symptoms, nearest, dict(works), dict(fails), links, advice
    )


def applicable(
    here: Existing, config: Config, repros: list[Repro], budget: float | None
) -> tuple[list[Cell], dict[str, str]]:
    """The cells to run, and why each other repro has none.

    Requirements count by name alone: the question is about the versions that the user has.
    """
    cells, skipped = [], {}
    for repro in repros:
        candidates = [*config.families.values(), *map(config.family_of, repro.needs)]
        families = {f.name: f for f in candidates if here.build_of(f) and repro.applies_to(f)}
        if not families:
            skipped[repro.name] = f"nothing installed offers {', '.join(repro.needs) or 'a known build'}"
        if criteria.asked(judging=repro.judging).relative:
            skipped[repro.name] = "it compares two builds"
            continue
        used = [family for family in families.values() if family.is_used_by(repro.imports, repro.tools)]
        for family in used[:1] or families.values():
            companions = [name for need in repro.needs for name in family.companions.get(need, ())]
            partners = [p for p in family.partners if p.is_used_by(repro.imports, repro.tools) and not here.build_of(p)]
            wanted = {*map(name_of, repro.requirements), *companions, *repro.rules.packages} - set(family.packages)
            wanted |= {partner.packages[-1] for partner in partners}
            if missing := sorted(wanted - here.installed.keys()):
                skipped[repro.name] = f"needs {', '.join(missing)}"
            else:
                cells.append(here.cell(repro, family, budget))
    return cells, skipped


def nearest_without(failures: list[Record], title: str, overview: Overview) -> str | None:
    """The closest safe build on this Python, a later one if there is any."""
    mine = failures[0]
    topic = next((topic for topic in overview.by_bug if topic.title == title), None)
    finding = topic.findings.get(_setting(mine, overview)) if topic else None
    if finding is None:
        return None
    scripts = {record.code_digest for record in failures}

    def tells(record: Record) -> bool:
        same_python = minor_of(record.python) == minor_of(mine.python)
        return same_python and record.code_digest in scripts and record.platform == mine.platform

    showing = {place_of(record) for standing in finding.standings for record in standing.records if tells(record)}
    standings = [standing for standing in finding.standings if standing.build != mine.build]
    builds = [standing.build for standing in safe(standings, showing)]
    nearest = [build for build in builds if build.order > mine.order] or builds[::-1]
    return nearest[0].requirement if nearest else None
