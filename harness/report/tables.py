"""The compatibility table and the records, as CSV, Markdown and JSON.

Every command writes these, so they do without pandas, which takes longer to import than a cached run takes in all.
"""

from __future__ import annotations

import csv
import io
import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from itertools import groupby

from tabulate import tabulate

from harness.model.records import Record
from harness.report.markdown import escape
from harness.report.overview import Overview
from harness.store.codec import record_fields
from harness.store.views import in_table_order
from harness.system.text import count

ROW = ["repro", "workaround", "extras", "platform", "family", "package", "version"]
LONG = ["stack", "python_stack", "libraries", "stdout", "stderr", "ir"]


def compatibility(overview: Overview) -> list[dict[str, str]]:
    """A row for each repro and build, in order, with a column for each Python."""
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for r in sorted(overview.records, key=lambda r: (r.repro, overview.setting(r), r.order, r.workaround or "")):
        names = r.repro, r.workaround, " ".join(r.asked), r.platform, r.family, r.package, r.version
        key = tuple(name or "" for name in names)
        row = rows.setdefault(key, dict(zip(ROW, key, strict=True)) | dict.fromkeys(overview.pythons, ""))
        row[overview.python(r)] = f"{r.label} (earlier script)" if overview.is_stale(r) else overview.label(r)
    return list(rows.values())


def _csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    def inert(value: object) -> object:
        if isinstance(value, dict | tuple):
            return json.dumps(value)
        formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if formula else value

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [columns, *([inert(row[name]) for name in columns] for row in rows)]
    )
    return text.getvalue()


def compatibility_csv(overview: Overview) -> str:
    return _csv([*ROW, *overview.pythons], compatibility(overview))


def records_csv(overview: Overview) -> str:
    columns = [field.name for field in fields(Record) if field.name not in LONG]
    return _csv(columns, map(record_fields, in_table_order(overview.records)))


def records_json(overview: Overview) -> str:
    lines = ",\n".join(json.dumps(record_fields(record)) for record in overview.records)
    return f'{{"cells": [\n{lines}\n]}}\n'


def conclusions_markdown(overview: Overview) -> str:
    parts = []
    for topic in overview.by_bug:
        lines = [
            f"{setting}: {sentence}" for setting, finding in topic.findings.items() for sentence in finding.sentences
        ]
        advised = {setting: finding.advice for setting, finding in topic.findings.items() if finding.advice}
        lines += [f"{setting}: avoid it with {shlex.join(advice.requirements)}" for setting, advice in advised.items()]
        lines += [f"workaround for {remedy.repro}, {remedy.verdict}: {remedy.summary}" for remedy in topic.remedies]
        parts += [f"### {escape(topic.title)}", "\n".join(f"- {escape(line)}" for line in lines)]
    return "\n\n".join(["## Conclusions", *(parts or ["Nothing has been measured yet."])]) + "\n"


def compatibility_markdown(overview: Overview) -> str:
    parts = ["# Compatibility", conclusions_markdown(overview).rstrip()]
    for repro, group in groupby(compatibility(overview), key=lambda row: row["repro"]):
        rows = list(group)
        columns = [name for name in ("workaround", "extras") if any(row[name] for row in rows)]
        if len({row["platform"] for row in rows}) > 1:
            columns.append("platform")
        columns += ["package", "version", *overview.pythons]
        cells = [[escape(row[name]) for name in columns] for row in rows]
        parts += [f"## {escape(repro)}", tabulate(cells, columns, "pipe", disable_numparse=True)]
    return "\n\n".join(parts) + "\n"


def check_summary(overview: Overview, surprises: list[str]) -> str:
    listed = "".join(f"- {escape(line)}\n" for line in surprises)
    return f"# {count(len(surprises), 'surprise')}\n\n{listed}\n{compatibility_markdown(overview)}"
