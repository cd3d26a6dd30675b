"""Writes the tables of the README, corpus.md and onnx.md from results/, as `nox -s docs`. A test holds them to it."""

from __future__ import annotations

import re
import textwrap
from pathlib import Path

from harness.analysis.by_build import build_tables
from harness.analysis.overview import Overview
from harness.analysis.suites.failures import tally_of, word_of
from harness.analysis.suites.table import SuiteTable, current_records, tables_of
from harness.analysis.summaries import STATES, summarise
from harness.analysis.table import table_of
from harness.report.markdown import escape, table_markdown
from harness.store.results import Results

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs/corpus.md", ROOT / "docs/onnx.md")


def _table(columns: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])


def _link(url: str) -> str:
    found = re.fullmatch(r"https://github\.com/[^/]+/([^/]+)/(?:issues|pull)/(\d+)", url)
    return f"[{found[1]}#{found[2]}]({url})" if found else f"[link]({url})"


def compatibility(overview: Overview) -> str:
    """Of the bug that shows in the most repros."""
    return table_markdown(table_of(overview, overview.by_bug[0]))


def bugs(overview: Overview) -> str:
    tables = build_tables(overview)
    summaries = [summarise(topic, overview.symptoms, tables) for topic in overview.by_bug]
    rows = [
        [
            " ".join([escape(summary.topic.title), *(f"({_link(url)})" for url in summary.topic.links[:1])]),
            ", ".join(f"`{repro.name}`" for repro in summary.topic.repros),
            ", ".join(summary.symptoms),
            "; ".join(f"{escape(setting)} {escape(window)}" for setting, window in summary.windows.items()),
            summary.state,
        ]
        for summary in sorted(summaries, key=lambda summary: (STATES.index(summary.state), summary.topic.title))
    ]
    return _table(["Bug", "Repros", "Shows as", "Bad builds", "State"], rows)


def workarounds(overview: Overview) -> str:
    rows = [
        [f"`{each.repro}`", f"`{each.name}`: {escape(each.summary)}", each.verdict]
        for topic in overview.by_bug
        for each in topic.workarounds
    ]
    return _table(["Repro", "Workaround", "Measured"], rows)


def _onnx(overview: Overview) -> SuiteTable:
    (table,) = (each for each in tables_of(current_records(overview.results.tests)) if each.suite == "test_onnx.py")
    return table


def releases(overview: Overview) -> str:
    rows = [[column.title, tally_of(column.records.values())] for column in _onnx(overview).columns]
    return _table(["Release", "Tests"], rows)


def operators(overview: Overview) -> str:
    """A test's id ends in [OPERATOR-NAME]. Operators that end in one way everywhere are only listed."""
    table = _onnx(overview)
    by_operator: dict[str, list[str]] = {}
    for test in table.tests:
        by_operator.setdefault(test.partition("[")[2].partition("-")[0], []).append(test)
    uniform: dict[str, list[str]] = {"clean": [], "unsupported": []}
    rows = []
    for operator, tests in sorted(by_operator.items()):
        cells = [[record for test in tests if (record := column.at(test))] for column in table.columns]
        first, *others = {word_of(record) for cell in cells for record in cell}
        if first in uniform and not others:
            uniform[first].append(operator)
        else:
            rows.append([operator, *map(tally_of, cells)])
    lists = (f"**Every test is {word}, on each release:** {', '.join(names)}." for word, names in uniform.items())
    paragraphs = "".join(f"{textwrap.fill(text, 120)}\n\n" for text in lists)
    return paragraphs + _table(["Operator", *(column.version for column in table.columns)], rows)


def filled(page: str, overview: Overview) -> str:
    """The page, with each of its tables written again between its two comments."""
    for table in (compatibility, bugs, workarounds, releases, operators):
        before, start, rest = page.partition(f"<!-- {table.__name__}: written by nox -s docs -->\n")
        if start:
            page = f"{before}{start}{table(overview)}{rest[rest.index('<!-- end -->') :]}"
    return page


if __name__ == "__main__":
    committed = Overview(Results(ROOT / "results"))
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8"), committed), encoding="utf-8")
