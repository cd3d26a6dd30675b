"""A whole triage. Each step says what it found as soon as it has, and one with no answer stops no other."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from harness.analysis.advice import Advice, advice_after
from harness.analysis.known.recognition import Recognised, recognise
from harness.analysis.overview import Overview
from harness.axes.question import Question
from harness.candidates.reduction import Reduction
from harness.config.corpus import load_corpus
from harness.config.matrix import bundled
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.terminal import Terminal
from harness.store.results import Results
from harness.system.text import count
from harness.workflows.bisect.run import Answer, repro_of
from harness.workflows.session import Session
from harness.workflows.triage.own import Own
from harness.workflows.triage.shrink import shrink
from harness.workflows.triage.start import find_start
from harness.workflows.triage.window import find_window

MOST_ALIKE, LINKS_FOR_EACH_BUG = 2, 2


@dataclass(frozen=True)
class Triage:
    """All that a triage found.

    `answer` has no exhibit where there is nothing to report upstream. `pin` is an environment that ran clean.
    """

    answer: Answer
    pin: tuple[str, ...] = ()
    reduced: Reduction | None = None
    known: tuple[Recognised, ...] = ()

    @property
    def remarks(self) -> list[str]:
        """What its bug report says beside a bisection's."""
        remarks = [f"This matches a known bug: {known.match.title}." for known in self.known]
        reduced, bisection = self.reduced, self.answer.bisection
        if reduced is None:
            return remarks
        if reduced.lines < reduced.original_lines:
            remarks.append(f"Reduced from {count(reduced.original_lines, 'line')}.")
        remarks += reduced.notes
        if bisection.unit or any(change.difference for change in bisection.changes):
            remarks.append("What is compared below was measured on the original.")
        return remarks

    @property
    def links(self) -> list[str]:
        return [link for known in self.known for link in known.links[:LINKS_FOR_EACH_BUG]]


def triage(session: Session, question: Question, like: Path | None, reports: Path) -> Triage:
    corpus, _ = load_corpus(session.config.corpus)
    repro = _apart(repro_of(session, question), corpus)
    start = find_start(session, question, repro, Own.find(session, question.python, like), reports)
    seen = start.sighting.record if start.sighting else start.own
    if start.sighting:
        _show_sighting(session.terminal, start.sighting.record)
    answer = find_window(start, repro)
    advice = advice_after(answer.bisection.changes, answer.probes, answer.bisection.python)
    pin = _pin(session.terminal, answer, advice)
    reduced = shrink(start.session, question, answer, advice.runs[0] if advice else None, reports / "reduced")
    failure = answer.exhibit.failure if answer.exhibit else seen
    if not failure:
        return Triage(answer)
    script = reduced.repro.source if reduced else repro.source
    matches = recognise(_all_results(session), corpus, failure, script, answer.bisection.changes)
    _show_known(session.terminal, matches)
    return Triage(answer, pin, reduced, tuple(known for known in matches if known.match.strong))


def _apart(repro: Repro, corpus: list[Repro]) -> Repro:
    """Results go by name, so another file that is called like one of the corpus would pass for its new version."""
    is_namesake = any(other.name == repro.name and other.digest != repro.digest for other in corpus)
    return replace(repro, name=f"my_{repro.name}") if is_namesake else repro


def _all_results(session: Session) -> Overview:
    """Read anew, so that the user's report gains none of the bundled ones."""
    results = Results(session.results.folder)
    results.include(bundled("results"))
    return Overview(results)


def _show_sighting(terminal: Terminal, record: Record) -> None:
    where = f"Python {record.python}" if record.is_python else f"{record.build}, Python {record.python}"
    terminal.show(f"Fails on {where}: {record.description if record.failed else 'by its criterion'}", "bold")


def _pin(terminal: Terminal, answer: Answer, advice: Advice | None) -> tuple[str, ...]:
    changes = answer.bisection.changes
    if advice is None:
        if any(change.good for change in changes) and not any(record.is_tree for record in answer.probes):
            terminal.show("\nThere is no build to pin: at each good edge it still fails in another way, or is yanked.")
        return ()
    run = advice.runs[0]
    if run.is_python:
        terminal.show(f"\nUse Python {run.python}, where it ran clean.", "bold")
        return ()
    others = f" with {shlex.join(advice.others)}" if advice.others else ""
    terminal.show(f"\nPin {advice.requirement}", "bold")
    terminal.show(f"  It ran clean on Python {run.python}{others}.")
    return tuple(advice.requirements)


def _show_known(terminal: Terminal, matches: list[Recognised]) -> None:
    terminal.show()
    strong = [known for known in matches if known.match.strong]
    for known in strong:
        terminal.show(f"Known bug: {known.match.title}", "bold")
        terminal.show(f"  Alike in: {', '.join(known.match.evidence)}")
        for link in known.links:
            terminal.show(f"  {link}")
        for workaround in known.workarounds:
            terminal.show(f"  Workaround, measured on {workaround.repro}: {workaround.summary}")
    if not strong:
        terminal.show("No known bug matches.", "bold")
        for match in (known.match for known in matches[:MOST_ALIKE]):
            doubt = match.doubt or "that alone is too little"
            terminal.show(f"  It shares {', '.join(match.evidence)} with '{match.title}', but {doubt}.")
