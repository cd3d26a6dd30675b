"""Which known bugs an existing environment has, and the ways out."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace

from harness.environments.existing import Existing
from harness.model.builds import minor_of
from harness.model.records import Record
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Config
from harness.report.terminal import Terminal
from harness.runner.measurer import Measurer
from harness.search import criteria
from harness.store.results import Results
from harness.store.views import newest_per_cell
from harness.system.threads import in_parallel


@dataclass(frozen=True)
class Bug:
    """`nearest` is a requirement. The workarounds are by repro and name, and were run here."""

    bug: str
    package: str | None
    version: str | None
    repros: dict[str, str]
    nearest: str | None
    workarounds: dict[str, dict[str, str]]
    failed_workarounds: dict[str, dict[str, str]]
    links: list[str]


@dataclass
class Diagnosis:
    bugs: list[Bug] = field(default_factory=list)
    cells: list[Record] = field(default_factory=list)
    unexplained: list[Record] = field(default_factory=list)


def diagnose(cells: list[Cell], measurer: Measurer, jobs: int, results: Results, terminal: Terminal) -> Diagnosis:
    diagnosis = Diagnosis()
    found: dict[tuple[str, str], list[tuple[Cell, Record]]] = defaultdict(list)
    with terminal.progress(len(cells)) as advance:
        for cell, record in in_parallel(measurer.measure, cells, jobs):
            advance(record)
            diagnosis.cells.append(record)
            if criteria.known(cell.repro).shows_bug(record):
                found[cell.repro.title, cell.family.name].append((cell, record))
            elif record.outcome != "clean":
                diagnosis.unexplained.append(record)
    for _, shown in sorted(found.items(), key=lambda item: item[0]):
        diagnosis.bugs.append(_bug(sorted(shown, key=lambda pair: pair[0].repro.name), measurer, results))
    return diagnosis


def _bug(shown: list[tuple[Cell, Record]], measurer: Measurer, results: Results) -> Bug:
    works: dict[str, dict[str, str]] = defaultdict(dict)
    fails: dict[str, dict[str, str]] = defaultdict(dict)
    for cell, _ in shown:
        for workaround, summary in cell.repro.workarounds.items():
            tried = measurer.measure(replace(cell, workaround=workaround))
            if criteria.known(cell.repro).judge(tried).meaning == "good":
                works[cell.repro.name][workaround] = summary
            else:
                fails[cell.repro.name][workaround] = tried.symptom
    cell, first = shown[0]
    links = list(dict.fromkeys(link for cell, _ in shown for link in cell.repro.links))
    symptoms = {record.repro: record.symptom for _, record in shown}
    nearest = _nearest_clean([record for _, record in shown], results)
    return Bug(cell.repro.title, first.package, first.version, symptoms, nearest, dict(works), dict(fails), links)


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
        for family in families.values():
            companions = [name for need in repro.needs for name in family.companions.get(need, ())]
            wanted = {*map(name_of, repro.requirements), *companions} - set(family.packages)
            if missing := sorted(wanted - here.installed.keys()):
                skipped[repro.name] = f"needs {', '.join(missing)}"
            else:
                cells.append(here.cell(repro, family, budget))
    return cells, skipped


def _nearest_clean(failures: list[Record], results: Results) -> str | None:
    """The closest build, a later one if there is any, that ran clean on this Python and failed on none."""
    mine = failures[0]
    scripts = {record.code_digest for record in failures}
    builds = defaultdict(list)
    for record in newest_per_cell(results.records):
        same_setting = (record.family, record.platform) == (mine.family, mine.platform)
        if same_setting and record.code_digest in scripts and not (record.workaround or record.extras):
            builds[record.build].append(record)
    clean = [
        build
        for build, records in builds.items()
        if build != mine.build
        and not any(record.failed or record.yanked for record in records)
        and any(r.outcome == "clean" and minor_of(r.python) == minor_of(mine.python) for r in records)
    ]
    clean.sort(key=lambda build: build.order)
    choices = [build for build in clean if build.order > mine.order] or clean[::-1]
    return f"{choices[0].package}=={choices[0].version}" if choices else None
