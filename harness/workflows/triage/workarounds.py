"""The search for flags that avoid a bug on the build that has it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from harness.axes.question import Question
from harness.capture.trying import Subject, Trying
from harness.capture.watching import is_script
from harness.judge.sameness import is_own_check
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.workarounds import FlagChange, Workarounds, changes_to_try, keeps_apart
from harness.probe.confining import why_not
from harness.system.text import count
from harness.workflows.bisect.conclude import Exhibit
from harness.workflows.capture import Captured, terms_for_a_script
from harness.workflows.session import Session

MOST_RUNS = 60  # of one change, for a flaky bug


def find_workarounds(session: Session, question: Question, exhibit: Exhibit, captured: Captured) -> Workarounds:
    """Each one passed with the user's own repro. A script's lit file, which is quicker, only sorts out the rest."""
    terminal, family = session.terminal, exhibit.cell.family
    cell = replace(exhibit.cell, confinement=terms_for_a_script(session)) if is_script(exhibit.cell) else exhibit.cell
    own = Subject(cell, exhibit.failure, exhibit.passing, question.match)
    lit = captured.exhibit and Subject(captured.exhibit.cell, captured.exhibit.failure, captured.exhibit.passing)
    calls = captured.flags if is_script(own.cell) else [step.flags for step in own.compiles]
    if not calls or own.failure.verdict.refusal:
        return Workarounds()
    switches = next((each.switches for each in (family, *family.partners) if each.switches.tried), family.switches)
    changes = changes_to_try(switches, calls)
    if is_own_check(own.failure) and not lit:
        changes = [change for change in changes if keeps_apart(change, calls)]
    if not changes:
        return Workarounds()
    if why := _why_not_tried(own):
        terminal.show(f"\nNo workaround was tried, since {why}.")
        return Workarounds()

    terminal.say(f"\nTrying {count(len(changes), 'change')} of flags on {own.cell.build}.")
    trying = Trying(partial(_measure, session), session.local.jobs, time.monotonic() + question.seconds)
    with terminal.progress(None):
        likely = trying.avoiding(lit or own, changes, 1)
        found = trying.avoiding(own, likely, max(own.runs_to_be_sure, 1 if lit else 2))
        # A script was seen to fail while it was watched, when it was captured.
        if found and not is_script(own.cell) and not trying.is_still_there(own):
            terminal.show("No workaround is known: in a confined run the bug stays away with its own flags too.")
            return Workarounds()
    _show(session, own, found, len(changes) - trying.left_out, trying.left_out)
    flags = lit.compiles[-1].flags if lit and lit.compiles else calls[-1]
    return Workarounds(tuple(flags), tuple(found))


def _why_not_tried(own: Subject) -> str | None:
    if why := why_not():
        return f"the edited repro could not be kept from your files: {why}"
    if own.runs_to_be_sure > MOST_RUNS:
        return f"the bug is too rare to tell one from luck ({own.failure.label})"
    return None


def _measure(session: Session, cells: Sequence[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
    for cell, record in session.local.measure(cells, runs):
        yield cell, record if record.filing.cached else session.results.add(record)


def _show(session: Session, own: Subject, found: Sequence[FlagChange], tried: int, left_out: int) -> None:
    terminal, extent = session.terminal, f"{count(tried, 'change')} of flags"
    if found:
        terminal.show(f"Workarounds on {own.cell.build} ({len(found)} of {extent}):", "bold")
    else:
        terminal.show(f"No workaround among {extent} on {own.cell.build}.", "bold")
    for change in found:
        terminal.show(f"  {change}")
    if left_out:
        terminal.show(f"The time limit passed with {left_out} more to try. The same command goes on from here.")
