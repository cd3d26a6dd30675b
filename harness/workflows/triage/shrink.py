"""The reduction of a triage, at an edge that the bisection found."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from harness.analysis.attempts import distinct
from harness.axes.answers.conclusion import Exhibit
from harness.axes.question import Question
from harness.candidates.reduction import Reduction
from harness.candidates.runs import Runs
from harness.capture.cells import lit_cell
from harness.judge.hangs import QUICK_TO_EXAMINE, spins
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.model.spellings import respelled
from harness.model.versions import minor_of
from harness.probe.confining import why_not
from harness.system.text import count
from harness.system.threads import map_parallel
from harness.workflows.bisect.run import Answer
from harness.workflows.capture import Captured
from harness.workflows.reduce import ReduceRequest, progress_of, reduce, show_file
from harness.workflows.session import Session

# A repro's cell on a Python and a build.
CellOf = Callable[[Repro, str, Build], Cell]


def shrink(
    session: Session, question: Question, answer: Answer, captured: Captured, pin: Record | None, folder: Path
) -> Reduction | None:
    """Into `folder`. Nobody asked for it, so it is made only where its candidates can be confined.

    `pin` is the original's clean run on the build to pin. A script that was `captured` is reduced as that lit file.
    """
    terminal, exhibit = session.terminal, captured.exhibit or answer.exhibit
    if not (answer.exhibit and exhibit):
        return None
    if why := why_not():
        terminal.show(f"\nNot reduced, since its edited versions could not be kept from your files: {why}.", "bold")
        terminal.show(f"To reduce it all the same, with your own rights: {_reduce_command(question, exhibit)}")
        return None
    terminal.say(f"\nReducing {exhibit.cell.repro.name}.")

    def cell_of(repro: Repro, python: str, build: Build) -> Cell:
        cell = session.cells.make(repro, python, exhibit.cell.family, build, exhibit.cell.features)
        return lit_cell(repro, cell) if captured.exhibit else cell

    try:
        request = _request(question, exhibit, folder)
        if captured.exhibit:  # a pattern was for what the script prints
            request = replace(request, source=captured.file, match=None)
        result = reduce(session, replace(request, pin=_pin_cell(session, request, pin, cell_of)))
        result = replace(result, notes=(*result.notes, *_differences(session, result, answer, pin, cell_of)))
    except (BadInput, Inconclusive, Unavailable) as cause:
        terminal.show(f"Not reduced: {cause}")
        return None
    size = f"Still {count(result.lines, 'line')}"
    if result.lines < result.original_lines:
        size = f"Reduced from {result.original_lines:,} to {count(result.lines, 'line')}"
    show_file(terminal, f"{size}: {result.file}", result)
    if result.one_pass:
        terminal.show(f"In one pass: {result.one_pass.file}")
    for note in result.notes:
        terminal.show(note)
    return result


def _request(question: Question, exhibit: Exhibit, folder: Path) -> ReduceRequest:
    # The result is to be run by hand on the bad build, so it has its flags as that one spells them.
    repro = respelled(exhibit.cell.repro.as_run(), exhibit.failure.evidence.respelled)
    suffix = Path(repro.filename).suffix
    bad, failure = replace(exhibit.cell, repro=repro), exhibit.failure
    if spins(failure) and failure.evidence.examined and not failure.evidence.last_pass:
        bad = replace(bad, seeks_pass_of=QUICK_TO_EXAMINE)  # no one pass holds it, so the result's is not sought
    return ReduceRequest(
        bad=bad,
        good=exhibit.passing_cell and replace(exhibit.passing_cell, repro=repro),
        output=folder / (repro.name.partition("::")[0].removesuffix(suffix) + suffix),
        source=_source(question, repro),
        failure=failure,
        match=question.match,
        flaky=question.flaky,
        seconds=question.seconds,
        right_flags=exhibit.right_flags,
    )


def _pin_cell(session: Session, request: ReduceRequest, pin: Record | None, cell_of: CellOf) -> Cell | None:
    """None if that is the good build anyway. Between environments or Pythons there is one edge, so it always is."""
    bad, good = request.bad, request.good
    if not (pin and good) or pin.build == good.build or pin.package not in bad.family.packages:
        return None
    if bad.held is not None or bad.family.is_python:
        return None
    build = next(build for build in session.history(bad.family.name, "--package")[1] if build == pin.build)
    python = bad.python if pin.python == session.backends.interpreter(bad).version else minor_of(pin.python)
    return cell_of(bad.repro, python, build)


def _source(question: Question, repro: Repro) -> Path | None:
    """The user's own file."""
    named = Path((question.repro or "").partition("::")[0]).expanduser()
    return next((path for path in (named, named / repro.filename) if path.is_file()), None)


def _reduce_command(question: Question, exhibit: Exhibit) -> str:
    cell, passing = exhibit.cell, exhibit.passing
    options = {"--bad": question.bad, "--good": question.good}
    if cell.held is None and not cell.build.tree:
        options = {"--package": cell.family.name, "--bad": cell.build.version}
        options["--good"] = passing.version if passing else None
    if not cell.family.is_python:
        options["--python"] = cell.python
    words = [word for option, value in options.items() if value for word in (option, value)]
    command = shlex.join(["repro-matrix", "reduce", *filter(None, [question.repro]), *words])
    return f"{command}, and any other options that you gave here."


def _differences(session: Session, result: Reduction, answer: Answer, pin: Record | None, cell_of: CellOf) -> list[str]:
    """The window is the original's, and the result has run at one edge. Says where it differs at the others."""
    cell, shown, changes = result.cell, result.record, answer.bisection.changes
    if cell.held is not None or cell.family.is_python or cell.build.tree or shown.flaky or not shown.failed:
        return []
    bad_edges = {Build(change.bad_package or "", change.bad) for change in changes}
    edges = bad_edges | {Build(change.good_package or "", change.good) for change in changes if change.good}
    edges -= {record.build for record in (shown, result.passing, pin) if record}
    steady = [record for record in distinct(answer.probes) if record.python == shown.python and not record.flaky]
    before = {record.build: record.ending for record in steady if record.build in edges}
    builds = [build for build in session.history(cell.family.name, "--package")[1] if build in before]
    cells = [cell_of(result.repro, cell.python, build) for build in builds]
    if not cells:
        return []
    earlier = progress_of(session, cell, [], "other edges").runs
    if not earlier:
        session.terminal.say("Running the result at the window's other edges.")
    with Runs(session.measurer, result.confinement, earlier) as runs:
        measured = map_parallel(lambda each: pool(runs.measure(each, Repeat())), cells, session.local.jobs)
    found = []
    for record in measured:
        build, symptom = record.build, record.ending
        # An original that exits 0 with wrong values has become a file that checks them.
        is_checked_now = build in bad_edges and (before[build], symptom) == ("clean", shown.ending)
        if symptom != before[build] and not is_checked_now:
            found.append(f"On {build} the reduced file gives {symptom}, where the original gives {before[build]}.")
    return sorted(found)
