"""The compatibility table and the records, as CSV, Markdown and JSON.

Every command writes these, so they do without pandas, which takes longer to import than a cached run takes in all.
"""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby

from tabulate import tabulate

from harness.analysis.moves import Adviser
from harness.analysis.overview import Overview
from harness.analysis.symptoms import SHOWN_FIELDS
from harness.model.records import Record
from harness.model.versions import python_order
from harness.report.advice import in_one_line
from harness.report.grids import grids_of
from harness.report.markdown import bullets, escape
from harness.report.sentences import sentences
from harness.store.views import in_table_order
from harness.system.text import count

ROW = ["repro", "workaround", "extras", "platform", "family", "package", "version"]
LONG = ["stack", "python_stack", "libraries", "stdout", "stderr", "ir"]


@lru_cache(maxsize=1)  # for the CSV and the Markdown
def compatibility(overview: Overview) -> tuple[list[str], list[dict[str, str]]]:
    """The columns for Pythons, and a row for each repro and build, in order."""
    symptoms, grids = overview.symptoms, grids_of(overview)
    pythons = sorted({python for grid in grids.values() for python in grid.pythons}, key=python_order)

    def label(record: Record) -> str:
        return f"{record.label} (earlier script)" if symptoms.is_stale(record) else symptoms.label(record)

    rows = []
    for grid in grids.values():
        for row in chain(*grid.rows.values()):
            labels = {python: label(cell) for python, cell in zip(grid.pythons, row.cells, strict=True) if cell}
            rows.append(dict(zip(ROW, _row_key(row.first), strict=True)) | dict.fromkeys(pythons, "") | labels)
    return pythons, rows


def _row_key(record: Record) -> tuple[str, ...]:
    """The values of the columns in ROW."""
    what = record.repro, record.variant.workaround, " ".join(record.variant.asked)
    where = record.environment.platform, record.family, record.package, record.version
    return tuple(value or "" for value in (*what, *where))


def _csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow([_inert(row[name]) for name in columns])
    return text.getvalue()


def _inert(value: object) -> object:
    """As a spreadsheet will show it, and not run it as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if value == ():  # as most lists are
        return "[]"
    return json.dumps(value) if isinstance(value, (dict, tuple)) else value


def compatibility_csv(overview: Overview) -> str:
    pythons, rows = compatibility(overview)
    return _csv([*ROW, *pythons], rows)


def records_csv(overview: Overview, tests: Sequence[Record] = ()) -> str:
    columns = [name for name in SHOWN_FIELDS if name not in LONG]
    return _csv(columns, map(overview.fields, [*in_table_order(overview.records), *tests]))


def records_json(overview: Overview, tests: Sequence[Record] = ()) -> str:
    lines = ",\n".join(json.dumps(overview.fields(record)) for record in [*overview.records, *tests])
    return f'{{"cells": [\n{lines}\n]}}\n'


def conclusions_markdown(overview: Overview, of_suites: str = "") -> str:
    parts, adviser = [of_suites] if of_suites else [], Adviser(overview)
    for topic in overview.by_bug:
        lines = []
        for setting, finding in topic.findings.items():
            lines += [f"{setting}: {sentence}" for sentence in sentences(finding, overview.symptoms)]
        for setting, finding in topic.findings.items():
            if move := adviser.for_bug(finding):
                lines.append(f"{setting}: {in_one_line(move)}")
        for workaround in topic.workarounds:
            lines.append(f"workaround for {workaround.repro}, {workaround.verdict}: {workaround.summary}")
        parts += [f"### {escape(topic.title)}", bullets(lines)]
    return "\n\n".join(["## Conclusions", *(parts or ["Nothing has been measured yet."])]) + "\n"


def compatibility_markdown(overview: Overview, of_suites: str = "") -> str:
    parts = ["# Compatibility", conclusions_markdown(overview, of_suites).rstrip()]
    pythons, all_rows = compatibility(overview)
    for repro, group in groupby(all_rows, key=lambda row: row["repro"]):
        rows = list(group)
        columns = [name for name in ("workaround", "extras") if any(row[name] for row in rows)]
        if len({row["platform"] for row in rows}) > 1:
            columns.append("platform")
        columns += ["package", "version", *(python for python in pythons if any(row[python] for row in rows))]
        cells = [[escape(row[name]) for name in columns] for row in rows]
        parts += [f"## {escape(repro)}", tabulate(cells, columns, "pipe", disable_numparse=True)]
    return "\n\n".join(parts) + "\n"


def check_summary(overview: Overview, surprises: list[str]) -> str:
    listed = "".join(f"- {escape(line)}\n" for line in surprises)
    return f"# {count(len(surprises), 'surprise')}\n\n{listed}\n{compatibility_markdown(overview)}"
