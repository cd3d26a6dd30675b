"""Writes the tables of the README and corpus.md from results/, as `nox -s docs`. A test holds them up to date."""

from __future__ import annotations

import re
from pathlib import Path

from harness.analysis.by_build import build_tables
from harness.analysis.overview import Overview
from harness.analysis.summaries import STATES, summarise
from harness.analysis.table import table_of
from harness.report.markdown import escape, table_markdown
from harness.store.results import Results

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs/corpus.md")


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


def filled(page: str, overview: Overview) -> str:
    """The page, with each of its tables written again between its two comments."""
    for table in (compatibility, bugs, workarounds):
        before, start, rest = page.partition(f"<!-- {table.__name__}: written by nox -s docs -->\n")
        if start:
            page = f"{before}{start}{table(overview)}{rest[rest.index('<!-- end -->') :]}"
    return page


if __name__ == "__main__":
    committed = Overview(Results(ROOT / "results"))
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8"), committed), encoding="utf-8")
