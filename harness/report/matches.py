"""The known bugs that a text is like, as `report --search` lists them."""

from __future__ import annotations

from collections.abc import Sequence

from harness.analysis.known.index import Match
from harness.analysis.overview import Overview
from harness.report.sentences import plain_sentences
from harness.report.terminal import Terminal
from harness.system.text import count

MOST_WEAK = 5  # beside those that have the text's symptom


def show_matches(matches: Sequence[Match], overview: Overview, terminal: Terminal) -> None:
    if not matches:
        terminal.show("No known bug matches. If you have a script that shows it, run: repro-matrix triage FILE")
        return
    strong = [match for match in matches if match.strong]
    weak = [match for match in matches if not match.strong]
    for match in strong:
        _show_known(match, overview, terminal)
    if strong:  # beside an answer, a mere symptom is not worth a line
        weak = [match for match in weak if not {"symptom", "version"}.issuperset(match.evidence)]
        heading, shown = "\nWeaker matches:", weak[:MOST_WEAK]
    else:
        heading = "No strong match. These have something in common with it:"
        shown = weak[:MOST_WEAK] + [match for match in weak[MOST_WEAK:] if "symptom" in match.evidence]
    if weak:
        terminal.show(heading)
    for match in shown:
        doubt = f"; but {match.doubt}" if match.doubt else ""
        terminal.show(f"  {match.title} ({', '.join(match.evidence)}{doubt})")
    if len(shown) < len(weak):
        terminal.show(f"  --json lists {count(len(weak) - len(shown), 'more bug')}.", "dim")


def _show_known(match: Match, overview: Overview, terminal: Terminal) -> None:
    topic = overview.bug(match.title)
    assert topic
    terminal.show(f"Known bug: {match.title}", "bold")
    terminal.show(f"  Alike in: {', '.join(match.evidence)}")
    for finding in topic.findings.values():
        for sentence in plain_sentences(finding, overview.symptoms)[: len(finding.windows)]:
            terminal.show(f"  {sentence}")
    for link in topic.links:
        terminal.show(f"  {link}")
