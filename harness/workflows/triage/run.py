"""A whole triage. Each step says what it found as soon as it has, and one with no answer stops no other."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from harness.config.corpus import load_corpus
from harness.model.bisections import Bisection
from harness.model.builds import PYTHON
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.repros import Repro
from harness.report.advice import other_pins
from harness.report.terminal import Terminal
from harness.runner.reuse import Reuse
from harness.search import criteria
from harness.system.text import count
from harness.workflows.bisect.conclude import Exhibit
from harness.workflows.bisect.question import Question
from harness.workflows.bisect.run import Answer, bisect, repro_of
from harness.workflows.reduce.run import Reduction
from harness.workflows.session import Session
from harness.workflows.triage import findings
from harness.workflows.triage.own import Own
from harness.workflows.triage.recognise import Known, recognise
from harness.workflows.triage.shrink import doubts, shrink
from harness.workflows.triage.start import Start, find_start

MOST_ALIKE = 2
SHOWN_LINES, SHOWN_WIDTH = 30, 160


@dataclass(frozen=True)
class Triage:
    """`answer` has no exhibit where there is nothing to report upstream. `pin` is an environment that ran clean."""

    answer: Answer
    pin: tuple[str, ...] = ()
    reduced: Reduction | None = None
    known: tuple[Known, ...] = ()


def triage(session: Session, question: Question, like: Path | None, reports: Path) -> Triage:
    terminal = session.terminal
    corpus, _ = load_corpus(session.config.corpus)
    repro = _apart(repro_of(session, question), corpus)
    start = find_start(session, question, repro, Own.find(session, question.python, like), reports)
    if sighting := start.sighting:
        record = sighting.record
        where = f"{record.build}, Python {record.python}" if record.on_python else f"Python {record.python}"
        terminal.show(f"Fails on {where}: {record.description if record.failed else 'by its criterion'}", "bold")
    answer = _window(start, repro)
    pin = _pin(terminal, answer)
    reduced = _reduce(start, question, answer, reports / "reduced")
    failure = answer.exhibit.failure if answer.exhibit else (sighting.record if sighting else start.own)
    if not failure:
        return Triage(answer)
    script = (reduced.repro if reduced else repro).source
    matches = recognise(session.results.folder, corpus, failure, script, answer.bisection.changes)
    _show_known(terminal, matches)
    return Triage(answer, pin, reduced, tuple(known for known in matches if known.match.strong))


def _apart(repro: Repro, corpus: list[Repro]) -> Repro:
    """Results go by name, so another file that is called like one of the corpus would pass for its new version."""
    is_namesake = any(other.name == repro.name and other.digest != repro.digest for other in corpus)
    return replace(repro, name=f"my_{repro.name}") if is_namesake else repro


def _recalling(session: Session) -> Session:
    """One that can reuse what this run has measured so far, too."""
    reuse = Reuse(session.cache.claim(), session.results.records, session.options)
    return replace(session, measurer=replace(session.measurer, reuse=reuse))


def _window(start: Start, repro: Repro) -> Answer:
    """The bisection, with what the search for a failure adds to it."""
    terminal, scout, sighting = start.session.terminal, start.scout, start.sighting
    family, python = (sighting.cell.family.name, sighting.record.python) if sighting else ("", "")
    answer = Answer(repro, Bisection(repro.name, family, python, "", answered=False), [])
    if start.question:
        try:
            answer = bisect(_recalling(start.session), start.question, repro)
        except (Inconclusive, Unavailable) as cause:
            answer = replace(answer, bisection=replace(answer.bisection, answer=f"The bisection stopped: {cause}"))
    seen = {record.id for record in scout.tried}
    answer = replace(answer, probes=[*scout.tried, *(r for r in answer.probes if not r.id or r.id not in seen)])
    if start.is_last_try and not answer.bisection.changes:
        sentence = findings.nowhere(
            repro.name, answer.probes, fails_at_home=start.own is not None, out_of_time=scout.out_of_time
        )
        return _without_window(terminal, answer, sentence, *answer.bisection.notes, findings.FURTHER)
    if sighting and not answer.exhibit:
        answer = replace(answer, exhibit=Exhibit(sighting.cell, sighting.record))
    changes = answer.bisection.changes
    if answer.exhibit and (changes or not start.question) and not any(change.good for change in changes):
        return _everywhere(terminal, answer)
    notes = list(answer.bisection.notes)
    if sighting and not sighting.sure and not any(c.good and c.direction == "broke" for c in changes):
        notes.append("No older build passes, so this error may be no bug: only the lack of something that came later.")
    if sighting and sighting.old:
        notes.append(
            "Only old builds fail. If this is not the failure that you saw, give yours with --bad and --python."
        )
    answer = replace(answer, bisection=replace(answer.bisection, notes=tuple(notes)))
    terminal.bisection(answer.bisection)
    return answer


def _everywhere(terminal: Terminal, answer: Answer) -> Answer:
    """An error that no build is without is more often the repro's own, so it is not made into a report."""
    assert answer.exhibit
    failure, name = answer.exhibit.failure, answer.repro.name
    passing = findings.passes(answer.probes, criteria.asked(judging=answer.repro.judging))
    interpreter = findings.other_pythons(failure, passing)
    where = f"on every build that ran it on Python {failure.python}" if passing else "everywhere that it was run"
    sentence = f"{name} fails {where}, so no build is known to be good."
    if interpreter or failure.outcome != "error":
        return _without_window(terminal, answer, sentence, *filter(None, [interpreter]))
    note = (
        "An error on every build may be the repro's own mistake, so it was not reduced and no report was written. "
        "If it is the package's, `reduce` and `bisect` take it as it is."
    )
    return _without_window(terminal, replace(answer, exhibit=None, header=None), sentence, note)


def _without_window(terminal: Terminal, answer: Answer, sentence: str, *notes: str) -> Answer:
    terminal.show("\nTried", "bold")
    for line in findings.what_was_tried(answer.probes):
        terminal.show(f"  {line}")
    terminal.show(f"\n{sentence}", "bold")
    for note in notes:
        terminal.show(note)
    return replace(answer, bisection=replace(answer.bisection, answer=sentence, answered=False, notes=notes))


def _pin(terminal: Terminal, answer: Answer) -> tuple[str, ...]:
    changes = answer.bisection.changes
    run = findings.to_pin(changes, answer.probes, answer.bisection.python)
    if run and run.family == PYTHON.name:
        terminal.show(f"\nUse Python {run.python}, where it ran clean.", "bold")
        return ()
    if run:
        pin = f"{run.channel}::{run.build.requirement}" if run.channel else run.build.requirement
        others = other_pins([run])
        terminal.show(f"\nPin {pin}", "bold")
        terminal.show(f"  It ran clean on Python {run.python}{f' with {shlex.join(others)}' if others else ''}.")
        return (pin, *others)
    if any(change.good for change in changes):
        terminal.show("\nThere is no build to pin: at each good edge it still fails in another way, or is yanked.")
    return ()


def _reduce(start: Start, question: Question, answer: Answer, folder: Path) -> Reduction | None:
    session, terminal = start.session, start.session.terminal
    if not (exhibit := answer.exhibit):
        return None
    named = Path((question.repro or "").partition("::")[0]).expanduser()
    source = named if named.is_file() else named / answer.repro.filename
    terminal.say(f"\nReducing {answer.repro.name}.")
    try:
        result = shrink(session, question, exhibit, folder, source if source.is_file() else None)
        result = replace(
            result, notes=(*result.notes, *doubts(session, result, answer.bisection.changes, answer.probes))
        )
    except (BadInput, Inconclusive, Unavailable) as cause:
        terminal.show(f"Not reduced: {cause}")
        return None
    size = count(result.lines, "line")
    size = (
        f"Reduced from {result.original_lines:,} to {size}" if result.lines < result.original_lines else f"Still {size}"
    )
    terminal.show(f"\n{size}: {result.file}", "bold")
    lines = result.repro.source.splitlines()
    for line in lines[:SHOWN_LINES]:
        terminal.show(f"  {line[:SHOWN_WIDTH]}{' [...]' if len(line) > SHOWN_WIDTH else ''}")
    if len(lines) > SHOWN_LINES:
        terminal.show("  [...]")
    if result.one_pass:
        terminal.show(f"In one pass: {result.one_pass.file}")
    for note in result.notes:
        terminal.show(note)
    return result


def _show_known(terminal: Terminal, matches: list[Known]) -> None:
    terminal.show()
    strong = [known for known in matches if known.match.strong]
    for known in strong:
        terminal.show(f"Known bug: {known.match.title}", "bold")
        terminal.show(f"  Alike in: {', '.join(known.match.evidence)}")
        for link in known.links:
            terminal.show(f"  {link}")
        for remedy in known.remedies:
            terminal.show(f"  Workaround, measured on {remedy.repro}: {remedy.summary}")
    if not strong:
        terminal.show("No known bug matches.", "bold")
        for match in (known.match for known in matches[:MOST_ALIKE]):
            doubt = match.doubt or "that alone is too little"
            terminal.show(f"  It shares {', '.join(match.evidence)} with '{match.title}', but {doubt}.")
