"""Whether each bug is open or fixed, and which bugs the newest builds still have."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from harness.analysis.by_build import BuildTable
from harness.analysis.findings import Finding, Window
from harness.analysis.groups import by_evidence, python_ranges
from harness.analysis.overview import Topic
from harness.analysis.symptoms import Symptoms
from harness.model.builds import Build
from harness.model.records import Record

STATES = ("open", "unknown", "clean again", "fixed", "not seen")  # the most pressing first


@dataclass(frozen=True)
class BugSummary:
    """One bug's row in a list of all bugs."""

    topic: Topic
    state: str
    # Each word that it shows as, with that word's style.
    symptoms: dict[str, str]
    # The bad builds of each setting, first of the one that gives the bug its state.
    windows: dict[str, str]
    # The release date of its first bad build.
    since: str
    # The run that has the best evidence.
    example: Record | None


@dataclass(frozen=True)
class NewestBuild:
    """A setting's newest build that was run, and its bugs."""

    setting: str
    build: Build
    # Each bug's title, with the Pythons that it shows on if it spares others.
    has: dict[str, str]
    # The bugs that were there when last measured, and are unknown here.
    unsettled: list[str]
    # How many later releases have not been run.
    later: int


def summarise(topic: Topic, symptoms: Symptoms, tables: Mapping[str, BuildTable]) -> BugSummary:
    showing = [setting for setting, finding in topic.findings.items() if finding.affected]
    states = {each: _state(topic.findings[each], tables.get(each)) for each in _of_packages(showing, tables)}
    findings = [topic.findings[setting] for setting in states]
    findings.sort(key=lambda finding: (STATES.index(states[finding.setting]), -finding.bad_cells))
    bad = [standing for finding in findings for standing in finding.standings if standing.state == "bad"]
    runs = [record for standing in bad for record in standing.bugs]
    dates = [standing.build.released for standing in bad if standing.build.released]
    return BugSummary(
        topic=topic,
        state=min(states.values(), key=STATES.index, default="not seen"),
        symptoms={symptoms.word(record): symptoms.style(record) for record in runs},
        windows={finding.setting: ", ".join(map(_span, finding.windows)) for finding in findings},
        since=min(dates, default="")[:10],
        example=max(runs, key=lambda record: (by_evidence(record), record.publication.released or ""), default=None),
    )


def newest_builds(tables: Mapping[str, BuildTable]) -> list[NewestBuild]:
    found = []
    for setting in _of_packages(list(tables), tables):
        table = tables[setting]
        if build := table.newest:
            has = {title: _only_on(table, build, title) for title in table.titles(build, "bad")}
            unknown = table.titles(build, "unknown")
            unsettled = [title for title in unknown if _state(table.findings[title], table) == "unknown"]
            found.append(NewestBuild(setting, build, has, unsettled, table.untried_releases))
    return found


def _of_packages(settings: list[str], tables: Mapping[str, BuildTable]) -> list[str]:
    """A package's bug is not also listed as Python's because the interpreter was bisected under it."""
    of_python = {setting for setting, table in tables.items() if table.varies_python_alone}
    return [setting for setting in settings if setting not in of_python] or settings


def _state(finding: Finding, table: BuildTable | None) -> str:
    last = finding.windows[-1]
    if last.fix:
        return "fixed"
    if last.after:
        return "clean again"
    if table and table.newest == last.standings[-1].build and not table.untried_releases:
        return "open"
    return "unknown"


def _span(window: Window) -> str:
    first, last = window.standings[0].build.version, window.standings[-1].build.version
    return first if first == last else f"{first} to {last}"


def _only_on(table: BuildTable, build: Build, title: str) -> str:
    """The Pythons on which the bug was seen in this build. Empty unless it spares some other."""
    statuses = {python: table.bugs(build, python)[title] for python in table.pythons}
    if not any(status.state == "clean" for status in statuses.values()):
        return ""
    return python_ranges(python for python, status in statuses.items() if status.state == "bad" and status.record)
