"""The search for flags that avoid a bug on the build that has it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from harness.axes.answers.conclusion import Exhibit
from harness.axes.question import Question
from harness.capture.trying import Subject, Trying
from harness.capture.watching import is_script
from harness.judge.hangs import spins
from harness.judge.sameness import is_own_check
from harness.model.records import Record, pool
from harness.model.repros import Cell
from harness.model.workarounds import FlagChange, Workarounds, changes_to_try, keeps_apart
from harness.probe.confining import why_not
from harness.system.text import count
from harness.workflows.capture import Captured, terms_for_a_script
from harness.workflows.session import Session

MOST_RUNS = 60  # of one change, for a flaky bug


def find_workarounds(session: Session, question: Question, exhibit: Exhibit, captured: Captured) -> Workarounds:
    """Each one passed with the user's own repro. A script's lit file, which is quicker, only sorts out the rest."""
    terminal, family = session.terminal, exhibit.cell.family
    cell = replace(exhibit.cell, confinement=terms_for_a_script(session)) if is_script(exhibit.cell) else exhibit.cell
    own = Subject(cell, exhibit.failure, exhibit.passing, question.match, exhibit.rate)
    lit = captured.exhibit and Subject(captured.exhibit.cell, captured.exhibit.failure, captured.exhibit.passing)
    calls = captured.flags if is_script(own.cell) else [step.flags for step in own.compiles]
    if not calls or own.failure.verdict.refusal:
        return Workarounds()
    lists = [each.workaround_flags for each in (family, *family.partners)]
    changes = changes_to_try(next((each for each in lists if each.tried), lists[0]), calls)
    if is_own_check(own.failure) and not lit:
        changes = [change for change in changes if keeps_apart(change, calls)]
    if not changes:
        return Workarounds()
    if why := _why_not_tried(own):
        terminal.show(f"\nNo workaround was tried, since {why}.")
        return Workarounds()

    first = lit or own
    wait = f", each for at most {first.budget:g} s" if spins(first.failure) else ""
    terminal.say(f"\nTrying {count(len(changes), 'change')} of flags on {own.cell.build}{wait}.")
    deadline = time.monotonic() + question.seconds
    trying = Trying(partial(_measure, session), session.results.add, terminal.say, session.local.jobs, deadline)
    with terminal.progress(None):
        if likely := trying.likely(first, changes):
            terminal.say(f"Confirming {count(len(likely), 'change')}.")
        runs = max(own.runs_to_be_sure, 1 if lit else 2)
        found = trying.confirmed(own, likely, runs, with_unchanged=not _was_seen_confined(session, own))
    if found is None:
        terminal.show("No workaround is known: in a confined run the bug stays away with its own flags too.")
        return Workarounds()
    _show(session, first, found, len(changes), trying)
    flags = lit.compiles[-1].flags if lit and lit.compiles else calls[-1]
    return Workarounds(tuple(flags), tuple(found))


def _why_not_tried(own: Subject) -> str | None:
    if why := why_not():
        return f"the edited repro could not be kept from your files: {why}"
    if own.runs_to_be_sure > MOST_RUNS:
        return "the bug is too rare to tell one from luck"
    return None


def _was_seen_confined(session: Session, own: Subject) -> bool:
    """A script was, when it was captured. Another run of a spin would take a whole budget to show the same."""
    return is_script(own.cell) or (spins(own.failure) and bool(own.cell.repro.issue or session.options.confine))


def _measure(session: Session, cell: Cell, runs: int) -> Record:
    """A try that was stopped as slow has no verdict to reuse, and is no workaround all the same."""
    if stopped := session.measurer.tried_before(cell):
        return pool(stopped)
    with session.terminal.under_way(cell):
        return session.measurer.measure(cell, runs)


def _show(session: Session, own: Subject, found: Sequence[FlagChange], changes: int, trying: Trying) -> None:
    terminal, left_out = session.terminal, len(trying.left_out)
    extent = f"{count(changes - left_out, 'change')} of flags"
    if found:
        terminal.show(f"Workarounds on {own.cell.build} ({len(found)} of {extent}):", "bold")
    else:
        terminal.show(f"No workaround among {extent} on {own.cell.build}.", "bold")
    for change in found:
        terminal.show(f"  {change}")
    if trying.still_running:
        stopped = count(len(trying.still_running), "change")
        terminal.show(f"Stopped after {own.budget:g} s, far longer than the good build takes: {stopped}.")
    if left_out:
        terminal.show(f"The time limit passed with {left_out} more to try. The same command goes on from here.")
