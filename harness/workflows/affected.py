"""Which known bugs an existing environment has, and the ways out."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from harness.model.builds import Family, minor_of
from harness.model.records import Record
from harness.model.repros import Repro, name_of
from harness.model.settings import Config
from harness.report.terminal import Terminal
from harness.runner.existing import Existing
from harness.runner.local import in_parallel
from harness.store.results import Results
from harness.store.views import newest_per_cell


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
    skipped: dict[str, str] = field(default_factory=dict)


def diagnose(
    here: Existing, config: Config, repros: list[Repro], results: Results, budget: float | None, terminal: Terminal
) -> Diagnosis:
    diagnosis = Diagnosis()
    jobs = _applicable(here, config, repros, diagnosis.skipped)
    threads = here.observer.capacity.jobs
    found: dict[tuple[str, str], list[tuple[Repro, Record]]] = defaultdict(list)
    with terminal.progress(len(jobs)) as advance:
        for (repro, family), record in in_parallel(lambda j: here.measure(*j, budget or j[0].budget), jobs, threads):
            advance(record)
            diagnosis.cells.append(record)
            if repro.shows_bug(record):
                found[repro.bug or repro.name, family.name].append((repro, record))
            elif record.outcome != "clean":
                diagnosis.unexplained.append(record)
    for (title, name), shown in sorted(found.items(), key=lambda item: item[0]):
        family = config.family_of(name)
        shown.sort(key=lambda pair: pair[0].name)
        works: dict[str, dict[str, str]] = defaultdict(dict)
        fails: dict[str, dict[str, str]] = defaultdict(dict)
        for repro, _ in shown:
            for workaround, summary in repro.workarounds.items():
                tried = here.measure(repro, family, budget or repro.budget, workaround)
                passed = tried.outcome == "clean"
                (works if passed else fails)[repro.name][workaround] = summary if passed else tried.symptom
        first = shown[0][1]
        links = list(dict.fromkeys(link for repro, _ in shown for link in repro.links))
        symptoms = {repro.name: record.symptom for repro, record in shown}
        nearest = _nearest_clean([record for _, record in shown], results)
        diagnosis.bugs.append(
            Bug(title, first.package, first.version, symptoms, nearest, dict(works), dict(fails), links)
        )
    return diagnosis


def _applicable(
    here: Existing, config: Config, repros: list[Repro], skipped: dict[str, str]
) -> list[tuple[Repro, Family]]:
    """Requirements count by name alone: the question is about the versions that the user has."""
    jobs = []
    for repro in repros:
        candidates = [*config.families.values(), *map(config.family_of, repro.needs)]
        families = {f.name: f for f in candidates if here.package_of(f) and repro.applies_to(f)}
        if not families:
            skipped[repro.name] = f"nothing installed offers {', '.join(repro.needs) or 'a known build'}"
        for family in families.values():
            companions = [name for need in repro.needs for name in family.companions.get(need, ())]
            wanted = {*map(name_of, repro.requirements), *companions} - set(family.packages)
            if missing := sorted(wanted - here.installed.keys()):
                skipped[repro.name] = f"needs {', '.join(missing)}"
            else:
                jobs.append((repro, family))
    return jobs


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
