"""A whole triage. Each step says what it found as soon as it has, and one with no answer stops no other."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.analysis.advice import Advice, advice_after
from harness.analysis.attempts import Failure
from harness.analysis.claims import ending_of, place_of
from harness.analysis.known.recognition import Recognised, recognise
from harness.analysis.moves import Adviser
from harness.analysis.overview import Overview
from harness.axes.answers.conclusion import Exhibit
from harness.axes.question import Question
from harness.candidates.reduction import Reduction
from harness.config.corpus import load_corpus, may_have
from harness.config.matrix import bundled
from harness.judge import judge_for
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.workarounds import Workarounds
from harness.report.advice import pin_warnings
from harness.report.terminal import Terminal
from harness.store.results import read_ahead
from harness.system.text import count
from harness.workflows.bisect.run import Answer, repro_of
from harness.workflows.capture import Captured, capture
from harness.workflows.locate.run import locate
from harness.workflows.session import Session
from harness.workflows.triage.own import Own
from harness.workflows.triage.reported import ask_newest, past_a_yanked_fix
from harness.workflows.triage.scout import FirstFailure
from harness.workflows.triage.shrink import shrink
from harness.workflows.triage.start import Start, find_start, other_starts
from harness.workflows.triage.survey import list_failures
from harness.workflows.triage.window import find_window
from harness.workflows.triage.workarounds import find_workarounds

MOST_ALIKE, LINKS_FOR_EACH_BUG = 2, 2


@dataclass(frozen=True)
class Triage:
    """All that a triage found.

    `answer` has no exhibit where there is nothing to report upstream. `pin` is an environment that ran clean.
    `reproduces` is about the reporter's own version, and None if that is not known.
    `failures` are all those of the history, where nothing said which one was meant.
    """

    answer: Answer
    pin: tuple[str, ...] = ()
    reduced: Reduction | None = None
    known: tuple[Recognised, ...] = ()
    reproduces: bool | None = None
    failures: tuple[Failure, ...] = ()
    captured: Captured = field(default_factory=Captured)
    workarounds: Workarounds = field(default_factory=Workarounds)

    @property
    def remarks(self) -> list[str]:
        """What its bug report says beside a bisection's."""
        remarks = [f"This matches a known bug: {known.match.title}." for known in self.known]
        reduced, bisection = self.reduced, self.answer.bisection
        if reduced is None:
            return remarks
        if reduced.lines < reduced.original_lines:
            origin = f" of IR that {self.answer.repro.filename} compiles" if self.captured.exhibit else ""
            remarks.append(f"Reduced from {count(reduced.original_lines, 'line')}{origin}.")
        remarks += reduced.notes
        if bisection.unit:
            remarks.append("What is compared below was measured on the original.")
        return remarks

    @property
    def links(self) -> list[str]:
        return [link for known in self.known for link in known.links[:LINKS_FOR_EACH_BUG]]


def triage(session: Session, question: Question, like: Path | None, reports: Path) -> Triage:
    terminal, question = session.terminal, replace(question, in_triage=True)
    repro = repro_of(session, question)
    corpus = session.prefetcher.start(lambda: _corpus(session))  # beside the first install and run
    if may_have(session.config.corpus, repro.name):
        repro = _apart(repro, corpus.result())
    own = None if repro.issue else Own.find(session, question.python, like)
    start = find_start(session, question, repro, own, reports)

    if first := start.first_failure or start.first_look:
        _show_first_failure(start, first)
        repros = corpus.result()
        _show_known_so_far(terminal, recognise(_all_results(session), repros, first.record, repro.source, ()))
    start = start.examined()
    if start.first_failure:
        ask_newest(start.scout, start.first_failure)

    start, answer = find_window(start, other_starts(start, own), repro, reports)
    advice = _advice(start, answer)
    pin = _pin(start, answer, advice)
    found = Triage(answer, pin, reproduces=start.confirmation.reproduces if start.confirmation else None)
    if exhibit := answer.exhibit or (
        start.first_failure and Exhibit(start.first_failure.cell, start.first_failure.record)
    ):
        found = _look_closer(start.session, question, found, exhibit, advice.runs[0] if advice else None, reports)

    seen = start.first_failure.record if start.first_failure else start.own
    if failure := answer.exhibit.failure if answer.exhibit else seen:
        script = found.reduced.repro.source if found.reduced else repro.source
        matches = recognise(_all_results(session), corpus.result(), failure, script, answer.bisection.changes)
        _show_known(terminal, matches)
        found = replace(found, known=tuple(known for known in matches if known.match.strong))
    if start.first_failure and start.scout.announces and not start.first_failure.record.is_python:
        start.scout.announces = False
        found = replace(found, failures=tuple(list_failures(start.scout, start.first_failure, answer.probes)))
    return found


def _look_closer(
    session: Session, question: Question, found: Triage, exhibit: Exhibit, pin: Record | None, reports: Path
) -> Triage:
    """The steps at one edge. The answer has no exhibit for an error on every build, which may be the repro's own."""
    answer, folder = found.answer, reports / "captured"
    captured = capture(session, exhibit, folder)
    workarounds = find_workarounds(session, question, exhibit, captured)
    if workarounds.found and not exhibit.passing:  # the bad build then gives the right values itself
        answer = _with_right_flags(session, answer, exhibit, workarounds.found[0].applied_to(workarounds.flags))
        if captured.lacks_right_values:
            captured = capture(session, exhibit, folder, workarounds.found[0])
    reduced = shrink(session, question, answer, captured, pin, reports / "reduced")
    answer = locate(session, question, answer, reports, captured, reduced)
    return replace(found, answer=answer, captured=captured, reduced=reduced, workarounds=workarounds)


def _with_right_flags(session: Session, answer: Answer, exhibit: Exhibit, flags: tuple[str, ...]) -> Answer:
    if not answer.exhibit:
        session.terminal.show("Since other flags avoid the error, it is reduced and reported after all.")
        answer = replace(answer, bisection=replace(answer.bisection, notes=()))
    informed = replace(exhibit, right_flags=flags)
    exhibits = tuple(informed if each and each.cell == exhibit.cell else each for each in answer.exhibits)
    return replace(answer, exhibit=informed, exhibits=exhibits)


def _corpus(session: Session) -> list[Repro]:
    """The bundled results are read here too, so that they are at hand when a known bug is looked for."""
    repros, _ = load_corpus(session.config.corpus, exclude=session.config.exclude)
    read_ahead(bundled("results"))
    return repros


def _apart(repro: Repro, corpus: list[Repro]) -> Repro:
    """Results go by name, so another file that is called like one of the corpus would pass for its new version."""
    is_namesake = any(other.name == repro.name and other.digest != repro.digest for other in corpus)
    return replace(repro, name=f"my_{repro.name}") if is_namesake else repro


def _all_results(session: Session) -> Overview:
    return Overview(session.results.including(bundled("results")))


def _show_first_failure(start: Start, first_failure: FirstFailure) -> None:
    """One on the reporter's version has been shown already."""
    record, confirmation = first_failure.record, start.confirmation
    if not (
        first_failure.is_unlike_claim
        or (confirmation and confirmation.reproduces and confirmation.first_failure is first_failure)
    ):
        judge = judge_for(judging=start.scout.repro.judging)
        start.session.terminal.show(f"Fails on {place_of(record)}: {ending_of(record, judge)}", "bold")


def _show_known_so_far(terminal: Terminal, matches: list[Recognised]) -> None:
    """From one run. The window and the reduced file say more, so the question is asked again at the end."""
    titles = [known.match.title for known in matches if known.match.strong]
    terminal.show(f"It looks like a known bug: {titles[0]}" if titles else "So far it matches no known bug.")


def _advice(start: Start, answer: Answer) -> Advice | None:
    changes, probes = list(answer.bisection.changes), list(answer.probes)
    if start.first_failure:
        changes, more = past_a_yanked_fix(start.scout, start.first_failure, changes)
        probes += more
    return advice_after(changes, probes, answer.bisection.python)


def _pin(start: Start, answer: Answer, advice: Advice | None) -> tuple[str, ...]:
    """What the move brings is counted from the reporter's or the user's own version, where that has the bug."""
    session, changes = start.session, answer.bisection.changes
    terminal = session.terminal
    if advice is None:
        if any(change.good for change in changes) and not any(record.is_tree for record in answer.probes):
            terminal.show("\nThere is no build to pin: each good edge is yanked, or did not run clean on this Python.")
        return ()
    run = advice.runs[0]
    if run.is_python:
        terminal.show(f"\nUse Python {run.python}, where it ran clean.", "bold")
        return ()
    others = f" with {shlex.join(advice.others)}" if advice.others else ""
    terminal.show(f"\nPin {advice.requirement}", "bold")
    terminal.show(f"  It ran clean on Python {run.python}{others}.")
    if answer.exhibit:
        theirs = start.first_failure if start.own or start.confirmation else None
        failure = theirs.record if theirs else answer.exhibit.failure
        for warning in pin_warnings(Adviser(_all_results(session)).to_pin(failure, advice)):
            terminal.show(f"  {warning}")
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
