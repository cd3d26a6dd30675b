"""Writes the tables of corpus.md from results/. Run it as `nox -s docs`; a test fails while they are out of date."""

from __future__ import annotations

import re
from pathlib import Path

from harness.analysis.by_build import build_tables
from harness.analysis.overview import Overview
from harness.analysis.summaries import STATES, summarise
from harness.report.markdown import escape
from harness.store.results import Results

PAGE = Path(__file__).with_name("corpus.md")


def _table(columns: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])


def _link(url: str) -> str:
    found = re.fullmatch(r"https://github\.com/[^/]+/([^/]+)/(?:issues|pull)/(\d+)", url)
    return f"[{found[1]}#{found[2]}]({url})" if found else f"[link]({url})"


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


def filled(page: str, results: Path) -> str:
    """The page, with each table written again between its two comments."""
    overview = Overview(Results(results))
    for table in (bugs, workarounds):
        before, start, rest = page.partition(f"<!-- {table.__name__}: written by nox -s docs -->\n")
        page = f"{before}{start}{table(overview)}{rest[rest.index('<!-- end -->') :]}"
    return page


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8"), PAGE.parents[1] / "results"), encoding="utf-8")
