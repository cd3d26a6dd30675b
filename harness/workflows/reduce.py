"""A whole reduction, from a failing cell to a small file that was seen to fail the same way."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.candidates.cells import candidate_of
from harness.candidates.earlier_runs import EarlierRuns
from harness.candidates.job import Job
from harness.candidates.operation import Flags
from harness.candidates.original import Original, study
from harness.candidates.output import Output
from harness.candidates.programs import may_have_wrong_values
from harness.candidates.progress import Progress
from harness.candidates.reduction import Reduction
from harness.candidates.runs import Runs
from harness.candidates.value_job import ValueJob
from harness.judge import judge_for
from harness.model.confinement import Confinement
from harness.model.errors import BadInput, Inconclusive
from harness.model.records import Record
from harness.model.repros import Cell
from harness.probe.confining import why_not
from harness.report.terminal import Terminal
from harness.system.text import count
from harness.workflows.session import Session

DEFAULT_SECONDS = 600.0
SHOWN_LINES, SHOWN_WIDTH = 40, 200


@dataclass(frozen=True)
class ReduceRequest:
    """What to reduce, and where to put the result.

    `source` is the repro's own file. `failure` is the bug, if it has been seen already. If `output` is taken, the next
    free name is used, unless the user has `chosen` it. The result must pass on the build to `pin`, as on the good one.
    With no good build, `right_flags` are those with which the bad one's compiler was seen to avoid the bug.
    """

    bad: Cell
    good: Cell | None
    output: Path
    chosen: bool = False
    source: Path | None = None
    failure: Record | None = None
    match: str | None = None
    flaky: bool = False
    seconds: float = DEFAULT_SECONDS
    pin: Cell | None = None
    right_flags: Flags | None = None


def reduce(session: Session, request: ReduceRequest) -> Reduction:
    """Raises Inconclusive unless the repro fails on the bad build and passes on the good one."""
    bad, terminal, candidate = request.bad, session.terminal, candidate_of(request.bad)
    original = original_of(request)
    output = Output(request.output, bad.repro.digest, _inputs(request), request.chosen)
    progress = _progress(session, request, output.free_for(candidate).path)
    if result := progress.result(bad):
        terminal.say("The reduction is as an earlier run left it. --fresh does it again.")
        return result
    if progress.runs:
        terminal.say("Going on from an earlier reduction of this file. To start again, add --fresh.")

    with open_runs(session, progress.runs) as runs, terminal.progress(None), terminal.under_way(bad):
        tester = study(runs, original)
        deadline = time.monotonic() + request.seconds
        job = Job(tester, bad, output, session.config.imports, session.local.jobs, deadline, terminal.say)
        if tester.tries == 1 and all(may_have_wrong_values(bad, failure) for failure in tester.bug.failures):
            result = _by_values(session, request, job, progress)
        else:
            result = _by_text(job, progress)
        if result.finished:
            progress.save_result(result)
    if runs.excesses:
        rejected = count(len(runs.excesses), "candidate")
        terminal.say(f"Rejected as less safe than the original: {rejected}. The first {runs.excesses[0]}.")
    session.cache.trim()
    return replace(result, runs=runs.count, run_seconds=runs.seconds)


def _by_text(job: Job, progress: Progress) -> Reduction:
    original, name = candidate_of(job.cell), Path(job.cell.repro.filename)
    if job.output.path.suffix != name.suffix:
        raise BadInput(f"--output: {name} cannot become a lit file, so {job.output.path.name} must end as it does.")
    job = replace(job, output=job.output.free_for(original))
    result = job.run(progress, progress.candidate(original))
    return job.with_one_pass(result) if result.finished else result


def _by_values(session: Session, request: ReduceRequest, job: Job, progress: Progress) -> Reduction:
    searched = search_progress(session, request.bad, request.good, request.right_flags)
    try:
        return ValueJob(job, progress, searched, request.right_flags).run()
    except Inconclusive as cause:
        note = f"It was not cut at its values, because {cause}."
    job.say(note)
    result = _by_text(job, progress)
    return replace(result, notes=(*result.notes, note))


def open_runs(session: Session, earlier: EarlierRuns | None = None) -> Runs:
    """The original runs first, with all that it reads noted and, unless it is to be confined too, the network open."""
    if why := why_not():
        session.terminal.warn(
            f"candidates cannot be confined here: {why}. They run with your rights, and one that has lost a line "
            "may write or delete what the original does not. Press Ctrl-C now if the repro touches your files."
        )
        return Runs(session.measurer, None, earlier)
    confinement = Confinement(peers=frozenset() if session.options.confine else None, sees_reads=True)
    return Runs(session.measurer, confinement, earlier)


def original_of(request: ReduceRequest) -> Original:
    judging, failure = request.bad.repro.judging, request.failure
    judge = judge_for(request.match, judging)
    if request.good is None and (judge.criterion.relative or judging.good_if or judging.expected_output):
        raise BadInput(f"with {judging.kinds[0]}, only a good build can tell the bug from a broken file. Give --good.")
    folders = (Path.cwd(), request.output.parent, *([request.source.parent] if request.source else []))
    folders = tuple(map(Path.absolute, folders))
    flaky = request.flaky or bool(failure and failure.flaky)
    seen = None if failure and failure.flaky else failure
    return Original(request.bad, request.good, judge, folders, flaky, seen, request.pin)


def _inputs(request: ReduceRequest) -> list[Path]:
    source, names = request.source, request.bad.repro.files
    return [source, *(source.parent / name for name in names), *map(Path, names)] if source else []


def _progress(session: Session, request: ReduceRequest, output: Path) -> Progress:
    how = request.match, request.flaky, session.options.confine, bool(why_not()), str(output.absolute())
    return progress_of(session, request.bad, [request.good, request.pin], (how, request.right_flags))


def search_progress(session: Session, bad: Cell, good: Cell | None, right_flags: Flags | None) -> Progress:
    """Of the search for the operation, which a bisection and a reduction share."""
    return progress_of(session, bad, [good], ("operation", right_flags))


def progress_of(session: Session, bad: Cell, others: Sequence[Cell | None], how: object) -> Progress:
    """Of one question about these cells. `how` has all that could change the answer, and that they do not."""
    progress = Progress(session.memory("reductions", [bad, *others], how))
    if session.options.fresh:
        progress.forget()
    return progress


def show_file(terminal: Terminal, title: str, result: Reduction) -> None:
    lines = result.repro.source.splitlines()
    terminal.show(f"\n{title}", "bold")
    for line in lines[:SHOWN_LINES]:
        terminal.show(f"  {line[:SHOWN_WIDTH]} [...]" if len(line) > SHOWN_WIDTH else f"  {line}")
    if len(lines) > SHOWN_LINES:
        terminal.show(f"  [... {count(len(lines) - SHOWN_LINES, 'more line')}]")
