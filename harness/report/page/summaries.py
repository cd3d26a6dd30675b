"""A line about each bug and each newest build, and the data of the view by build. Pure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.model.builds import Build, minor_of
from harness.model.records import Record
from harness.report.by_build import ANY_PYTHON, Best, Lineage, Status
from harness.report.conclusions import Finding
from harness.report.overview import Overview, Topic
from harness.report.standings import python_ranges, windows_of

STATES = ("open", "unknown", "clean again", "fixed", "not seen")  # the most pressing first


@dataclass(frozen=True)
class Summary:
    """`symptoms` gives each word's style, and `windows` each setting's bad builds. `example` is its best evidence."""

    topic: Topic
    state: str
    symptoms: dict[str, str]
    windows: dict[str, str]
    since: str
    links: list[str]
    example: Record | None


@dataclass(frozen=True)
class Newest:
    """A setting's newest build that was run. `has` gives each bug's Pythons, if it spares others.

    `unsettled` bugs were there when last measured. `later` releases have not been run.
    """

    setting: str
    build: Build
    has: dict[str, str]
    unsettled: list[str]
    later: int


def summarise(topic: Topic, overview: Overview, lineages: dict[str, Lineage]) -> Summary:
    showing = [name for name, finding in topic.findings.items() if finding.affected]
    states = {name: _state(topic.findings[name], lineages.get(name)) for name in of_packages(showing, lineages)}
    # The table has room for one family's builds: those of the one that gives the bug its state.
    affected = sorted(
        (topic.findings[name] for name in states), key=lambda f: (STATES.index(states[f.family]), -f.bad_cells)
    )
    bad = [standing for finding in affected for standing in finding.standings if standing.state == "bad"]
    runs = [record for standing in bad for record in standing.records if overview.is_bug(record)]
    return Summary(
        topic=topic,
        state=min(states.values(), key=STATES.index, default="not seen"),
        symptoms={overview.label(record).partition(" ")[0]: overview.style(record) for record in runs},
        windows={finding.family: _windows(finding) for finding in affected},
        since=min(filter(None, (standing.build.released for standing in bad)), default="")[:10],
        links=list(dict.fromkeys(link for repro in topic.repros for link in repro.links)),
        example=max(runs, key=lambda r: (bool(r.python_stack), bool(r.stack), r.released or ""), default=None),
    )


def of_packages(settings: list[str], lineages: dict[str, Lineage]) -> list[str]:
    """A package's bug is not also listed as Python's because the interpreter was bisected under it."""
    return [name for name in settings if name not in lineages or not lineages[name].varies_python_alone] or settings


def _state(finding: Finding, lineage: Lineage | None) -> str:
    last = windows_of(finding.standings)[-1]
    later = finding.standings[last.stop :]
    if later and later[0].build in finding.fixed_in:
        return "fixed"
    if any(standing.state == "clean" for standing in later):
        return "clean again"
    is_newest = lineage and lineage.newest == finding.standings[last.stop - 1].build and not _later(lineage)
    return "open" if is_newest else "unknown"


def _later(lineage: Lineage) -> int:
    """How many releases came after the newest build that was run, and were not tried."""
    untried = (build for build in lineage.builds if not (build.yanked or lineage.runs[build]))
    return sum(build.order > lineage.newest.order for build in untried) if lineage.newest else 0


def _windows(finding: Finding) -> str:
    ends = ([finding.standings[n].build.version for n in (w[0], w[-1])] for w in windows_of(finding.standings))
    return ", ".join(" to ".join(dict.fromkeys(pair)) for pair in ends)


def newest_of(lineage: Lineage) -> Newest | None:
    if not (build := lineage.newest):
        return None
    has = {}
    for title in lineage.titles(build, "bad"):
        on = {python: lineage.bugs(build, python)[title] for python in lineage.pythons}
        shown = python_ranges(python for python, status in on.items() if status.state == "bad" and status.record)
        has[title] = shown if any(status.state == "clean" for status in on.values()) else ""
    unsettled = [t for t in lineage.titles(build, "unknown") if _state(lineage.findings[t], lineage) == "unknown"]
    return Newest(lineage.setting, build, has, unsettled, _later(lineage))


def builds_document(lineages: Sequence[Lineage], cell_id: Callable[[Record], str]) -> list[dict[str, object]]:
    """For builds.js. A bug's entry for a build is the first letter of its state, and then the cell that was run."""

    def code(status: Status) -> str:
        return status.state[0] + (cell_id(status.record) if status.record else "")

    def advised(lineage: Lineage, best: Best | None) -> dict[str, object] | None:
        if not best:
            return None
        return {
            "build": lineage.builds.index(best.advice.build),
            "requirements": best.advice.requirements,
            "essential": best.advice.essential,
            "pythons": best.advice.pythons,
        }

    def described(lineage: Lineage, build: Build) -> list[object]:
        lacking = sorted({minor_of(record.python) for record in lineage.runs[build] if record.obstacle == "no wheel"})
        return [build.package, build.version, (build.released or "")[:10], build.yanked, lacking]

    return [
        {
            "setting": lineage.setting,
            "bugs": list(lineage.findings),
            "builds": [described(lineage, build) for build in lineage.builds],
            "pythons": [
                {
                    "python": python,
                    "best": advised(lineage, lineage.best(python)),
                    "states": [" ".join(map(code, lineage.bugs(build, python).values())) for build in lineage.builds],
                }
                for python in (ANY_PYTHON, *lineage.pythons)
            ],
        }
        for lineage in lineages
    ]
