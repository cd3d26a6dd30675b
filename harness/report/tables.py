"""The compatibility table and the records, through pandas, as CSV, Markdown and JSON."""

from __future__ import annotations

import json
import shlex

import pandas as pd

from harness.report.markdown import escape
from harness.report.overview import Overview
from harness.store.codec import record_fields
from harness.store.frame import to_frame
from harness.system.text import count

ROW = ["repro", "workaround", "extras", "platform", "family", "package", "version"]
LONG_TEXT = ["stack", "stdout", "stderr", "ir"]


def compatibility(overview: Overview) -> pd.DataFrame:
    """Positions in `overview.records`: a row for each repro and build, in order, and a column for each Python."""
    positions = sorted(
        enumerate(overview.records),
        key=lambda item: (item[1].repro, overview.setting(item[1]), item[1].order, item[1].workaround or ""),
    )
    cells = pd.DataFrame(
        [
            (
                r.repro,
                r.workaround or "",
                " ".join(r.asked),
                r.platform,
                r.family or "",
                r.package or "",
                r.version or "",
                overview.python(r),
                position,
            )
            for position, r in positions
        ],
        columns=[*ROW, "python", "position"],
    )
    rows = pd.MultiIndex.from_frame(cells[ROW].drop_duplicates())
    table = cells.pivot(index=ROW, columns="python", values="position")
    return table.reindex(index=rows, columns=overview.pythons).fillna(-1).astype(int)


def outcomes(overview: Overview, table: pd.DataFrame) -> pd.DataFrame:
    labels = [f"{r.label} (earlier script)" if overview.is_stale(r) else overview.label(r) for r in overview.records]
    labels.append("")  # for position -1
    return table.map(labels.__getitem__).reset_index()


def to_csv(frame: pd.DataFrame) -> str:
    def inert(value: object) -> object:
        if isinstance(value, dict | tuple):
            return json.dumps(value)
        formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if formula else value

    return frame.map(inert).to_csv(index=False, lineterminator="\n")


def records_csv(overview: Overview) -> str:
    return to_csv(to_frame(overview.records).drop(columns=LONG_TEXT))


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


def to_markdown(overview: Overview, frame: pd.DataFrame) -> str:
    parts = ["# Compatibility", conclusions_markdown(overview).rstrip()]
    for repro, rows in frame.groupby("repro", sort=False):
        plain = [
            name
            for name in ("workaround", "extras", "platform")
            if rows[name].nunique() == 1 and (name == "platform" or not rows[name].iloc[0])
        ]
        shown = rows.drop(columns=["repro", "family", *plain]).map(escape)
        parts += [f"## {escape(str(repro))}", shown.to_markdown(index=False, disable_numparse=True)]
    return "\n\n".join(parts) + "\n"


def check_summary(overview: Overview, surprises: list[str]) -> str:
    listed = "".join(f"- {escape(line)}\n" for line in surprises)
    table = to_markdown(overview, outcomes(overview, compatibility(overview)))
    return f"# {count(len(surprises), 'surprise')}\n\n{listed}\n{table}"
