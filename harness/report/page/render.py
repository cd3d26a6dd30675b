"""Arranges an overview for the template, and fills it in."""

from __future__ import annotations

import base64
import hashlib
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from harness.model.bisections import Bisection
from harness.model.builds import Build
from harness.model.records import OUTCOMES, Record
from harness.report.advice import Advice
from harness.report.changes import KINDS, Changes
from harness.report.charts import chart_of, charts_of
from harness.report.overview import Overview, Topic, builds_of, grouped
from harness.report.page.evidence import cell_id, embed
from harness.report.page.timeline import timeline
from harness.report.standings import python_ranges
from harness.system.text import count, printable

HERE = Path(__file__).parent
MOST_LISTED = 200


@dataclass(frozen=True)
class Row:
    """`gap` counts the builds just before this one that were not measured."""

    first: Record
    cells: list[Record | None]
    gap: int


@dataclass(frozen=True)
class Group:
    """The failures of one repro with one signature."""

    example: Record
    bug: str | None
    cells: int
    builds: str
    pythons: str


def _grids(overview: Overview) -> dict[str, dict[str, list[Row]]]:
    """Rows by repro and setting."""
    gaps: dict[tuple[str, str, Build], int] = {}
    for topic in overview.by_repro:
        for setting, finding in topic.findings.items():
            run = [number for number, standing in enumerate(finding.standings) if standing.records]
            for before, number in zip([run[0] - 1, *run], run, strict=False):
                gaps[topic.title, setting, finding.standings[number].build] = number - before - 1
    grids: dict[str, dict[str, list[Row]]] = {}
    ordered = sorted(overview.records, key=lambda r: (r.repro, overview.setting(r), r.order, r.workaround or ""))
    for own in grouped(ordered, lambda r: (r.repro, overview.setting(r), r.build, r.workaround)).values():
        cells = list(map({overview.python(record): record for record in own}.get, overview.pythons))
        first = next(filter(None, cells))
        setting = overview.setting(first)
        gap = 0 if first.workaround else gaps.get((first.repro, setting, first.build), 0)
        grids.setdefault(first.repro, {}).setdefault(setting, []).append(Row(first, cells, gap))
    return grids


def _groups(overview: Overview) -> list[list[Group]]:
    """By signature, the commonest first."""
    failures = [record for record in overview.records if record.failed and not record.workaround]
    signatures = grouped(failures, lambda record: (record.symptom, record.signature)).values()
    return [
        [_group(overview, own) for own in grouped(records, lambda record: record.repro).values()]
        for records in sorted(signatures, key=len, reverse=True)
    ]


def _group(overview: Overview, records: list[Record]) -> Group:
    example = max(records, key=lambda record: bool(record.stack))
    bug = overview.repros[example.repro].title if overview.is_bug(example) else None
    return Group(example, bug, len(records), builds_of(records), python_ranges(record.python for record in records))


def _bisections(overview: Overview) -> list[Bisection]:
    """The latest answer to each question."""
    latest = {(b.repro, b.family, b.python, b.bounds): b for b in overview.results.bisections}
    return sorted(latest.values(), key=lambda bisection: bisection.measured_at, reverse=True)[:MOST_LISTED]


def _anchor(**parameters: str) -> str:
    return urlencode(parameters)


def render_page(
    overview: Overview, table: object, changes: Changes | None, stamp: str, folder: Path | None = None
) -> str:
    """`folder` is where the page goes, and holds the reduced scripts. `table` is not read."""
    bugs_in: dict[Build, dict[str, str]] = {}
    for record in overview.records:
        if overview.is_bug(record) and not record.workaround:
            bugs_in.setdefault(record.build, {})[overview.repros[record.repro].title] = record.repro

    def other_bugs(topic: Topic, advice: Advice) -> dict[str, str]:
        """The title of each, and a repro that shows it."""
        return {title: name for title, name in sorted(bugs_in.get(advice.build, {}).items()) if title != topic.title}

    def as_text(value: object) -> object:
        return printable(value) if type(value) is str else value

    environment = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=as_text,
    )
    environment.tests["web_address"] = lambda link: bool(re.match(r"https?://", link or ""))
    script = (HERE / "page.js").read_text(encoding="utf-8")
    return environment.get_template("page.html").render(
        overview=overview,
        stamp=stamp,
        changes=changes,
        kinds=KINDS,
        most=MOST_LISTED,
        grids=_grids(overview),
        groups=_groups(overview),
        bisections=_bisections(overview),
        families=sorted({record.family or "" for record in overview.records}),
        outcomes=(*OUTCOMES, "wrong"),
        cell_id=lambda record: cell_id(overview, record),
        anchor=_anchor,
        count=count,
        chart_of=chart_of,
        charts_of=charts_of,
        pins=shlex.join,
        timeline=timeline,
        other_bugs=other_bugs,
        style=Markup((HERE / "page.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        evidence=Markup(embed(overview)),
    )
