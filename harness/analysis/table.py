"""A bug's compatibility table: builds down, Pythons across, small enough for one screen."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from harness.analysis.findings import Finding
from harness.analysis.groups import grouped
from harness.analysis.overview import Overview, Topic
from harness.analysis.standings import Standing
from harness.analysis.symptoms import Symptoms
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.versions import minor_of, python_order

LONGEST_REASON = 200


class PythonColumns:
    """The columns for one bug's records: one for each minor version of Python.

    A column is split into patch releases only if one build gave different results on two of them.
    """

    def __init__(self, records: Sequence[Record], symptoms: Symptoms) -> None:
        self._symptoms = symptoms
        results = [each for each in records if each.has_verdict and each.on_python and not symptoms.is_stale(each)]
        cells = grouped(results, lambda r: (r.repro, r.variant, r.build, r.environment.platform, minor_of(r.python)))
        self._split = {minor_of(own[0].python) for own in cells.values() if len(set(map(symptoms.word, own))) > 1}
        self.names = sorted(set(map(self.name, records)), key=python_order)

    def name(self, record: Record) -> str:
        minor = minor_of(record.python)
        return record.python if record.on_python and minor in self._split else minor

    def cells(self, records: Iterable[Record]) -> list[Record | None]:
        """One row's records, each in its column. Where patch releases share one, the latest result stands."""

        def weight(record: Record) -> tuple[bool, bool, str]:
            return not self._symptoms.is_stale(record), record.has_verdict, record.filing.measured_at

        by_column = grouped(records, self.name)
        return [max(by_column.get(name, ()), key=weight, default=None) for name in self.names]


@dataclass(frozen=True)
class Entry:
    """One cell of a table. `why` explains one that neither shows the bug nor ran clean."""

    record: Record
    label: str
    style: str
    why: str


@dataclass(frozen=True)
class Row:
    """One build, with an entry for each Python on which it was tried."""

    title: str
    setting: str
    build: Build
    entries: list[Entry | None]

    @property
    def reading(self) -> tuple[object, ...]:
        """Equal for rows that say the same."""
        return self.build, *(entry and (entry.label, entry.why) for entry in self.entries)


@dataclass(frozen=True)
class Section:
    """The rows in which all these repros gave the same results. The entries are those of the first."""

    repros: tuple[str, ...]
    rows: list[Row]


@dataclass(frozen=True)
class BugTable:
    """A bug's table. `left_out` counts the builds that were measured and have no row."""

    title: str
    pythons: list[str]
    sections: list[Section]
    left_out: int

    @property
    def rows(self) -> list[Row]:
        return [row for section in self.sections for row in section.rows]

    @property
    def notes(self) -> dict[str, int]:
        """Each explanation, with its number."""
        whys = dict.fromkeys(entry.why for row in self.rows for entry in row.entries if entry and entry.why)
        return {why: number for number, why in enumerate(whys, 1)}


def table_of(overview: Overview, topic: Topic, *, every_build: bool = False) -> BugTable:
    """With the builds around the bug's edges and the newest, unless `every_build` is wanted."""
    symptoms = overview.symptoms
    columns = PythonColumns(topic.records, symptoms)
    plain = [record for record in topic.records if not (record.variant.workaround or symptoms.is_stale(record))]
    runs = grouped(plain, lambda record: (record.repro, overview.setting(record), record.build))

    def rows_of(repro: str, finding: Finding, standings: Sequence[Standing]) -> list[Row]:
        rows = []
        for standing in standings:
            if own := runs.get((repro, finding.setting, standing.build)):
                entries = [_entry(record, standing, symptoms) if record else None for record in columns.cells(own)]
                rows.append(Row(_title(standing.build, finding), finding.setting, standing.build, entries))
        return rows

    sections: dict[tuple[str, ...], list[Row]] = {}
    left_out = 0
    for finding in sorted(topic.findings.values(), key=lambda finding: finding.bad_cells, reverse=True):
        tried = [standing for standing in finding.standings if standing.records]
        shown = tried if every_build else _edges_and_newest(tried)
        left_out += len(tried) - len(shown)
        rows = {repro.name: rows_of(repro.name, finding, shown) for repro in topic.repros}
        for repros in _agreeing(rows):
            sections.setdefault(repros, []).extend(rows[repros[0]])
    return BugTable(topic.title, columns.names, [Section(*each) for each in sections.items()], left_out)


def _agreeing(rows: dict[str, list[Row]]) -> list[tuple[str, ...]]:
    """The repros, in groups whose rows say the same. The largest is first."""
    groups: dict[object, list[str]] = {}
    for repro, own in rows.items():
        if own:
            groups.setdefault(tuple(row.reading for row in own), []).append(repro)
    return sorted(map(tuple, groups.values()), key=len, reverse=True)


def _edges_and_newest(tried: Sequence[Standing]) -> list[Standing]:
    """Both sides of each edge, the first bad build, and the newest: of all that were tried, and of those that ran."""
    ran = [standing for standing in tried if any(record.has_verdict for record in standing.records)]
    decisive = _without_fine_steps([standing for standing in tried if standing.is_decisive])
    bad = [standing for standing in decisive if standing.state == "bad"]
    wanted = [*bad[:1], *bad[-1:], *decisive[-1:], *ran[-1:], *tried[-1:]]
    for before, after in pairwise(decisive):
        if before.state != after.state:
            wanted += [before, after]
    builds = {standing.build for standing in wanted}
    return [standing for standing in tried if standing.build in builds]


def _without_fine_steps(standings: list[Standing]) -> list[Standing]:
    """Less the prereleases that only narrow an edge which two releases already show."""
    releases = [position for position, standing in enumerate(standings) if not standing.build.prerelease]
    needless: set[int] = set()
    for before, after in pairwise(releases):
        between = range(before + 1, after)
        states = {standings[before].state, standings[after].state}
        if all(standings[position].state in states for position in between):
            needless.update(between)
    return [standing for position, standing in enumerate(standings) if position not in needless]


def _title(build: Build, finding: Finding) -> str:
    added = finding.setting.removeprefix(finding.family or "")
    return f"{build.title}{added}".strip() or "no build"


def _entry(record: Record, standing: Standing, symptoms: Symptoms) -> Entry:
    if record.verdict.obstacle == "no wheel":
        return Entry(record, "no wheel", "unavailable", "")
    label = "n/a" if record.outcome == "unavailable" else symptoms.label(record)
    return Entry(record, label, symptoms.style(record), _why(record, standing, symptoms))


def _why(record: Record, standing: Standing, symptoms: Symptoms) -> str:
    ruling = symptoms.ruling(record)
    if ruling.is_bad or (ruling.is_good and not record.failed):
        return ""
    if record.outcome == "unavailable":
        return f"Cannot run: {_in_short(record.verdict.reason or '')}"
    if not record.has_verdict:
        return f"No answer: {record.verdict.reason}"
    if not record.failed:
        return f"No answer: a run {ruling.reason}"
    if record in standing.passes:
        return f"A diagnostic, and not the bug: {record.verdict.signature}"
    if record.verdict.refusal:
        return f"The repro does not reach the code: {record.verdict.signature}"
    return f"Another failure, and not this bug: {record.verdict.signature}"


def _in_short(reason: str) -> str:
    """A solver's whole account is left to the cell's evidence."""
    return reason.partition(": ")[0] if len(reason) > LONGEST_REASON else reason.removeprefix("no companion: ")
