"""A whole reduction, from a failing cell to a small file that was seen to fail the same way."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness.config.kinds import KINDS
from harness.config.kinds.lit import Lit
from harness.config.repro import load_repro, read_repro
from harness.judge.frames import top_frames
from harness.model.errors import BadInput, Inconclusive
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.model.settings import Staging
from harness.reduce.draft import Draft
from harness.reduce.plan import Tools, reduce_all
from harness.reduce.problem import OutOfTime, Problem
from harness.search import criteria
from harness.store.codec import record_fields
from harness.system.text import count
from harness.workflows.reduce.bench import Bench
from harness.workflows.reduce.drafts import cell_for, draft_of, header_for, unused_requirements
from harness.workflows.reduce.judge import Judge, establish
from harness.workflows.reduce.one_pass import is_one_pass_already, one_pass_texts
from harness.workflows.reduce.output import Output, check_output
from harness.workflows.reduce.progress import Progress
from harness.workflows.reduce.sameness import is_own_check, is_silent
from harness.workflows.reduce.services import BuildPrinter, watch
from harness.workflows.session import Session

DEFAULT_SECONDS = 600.0


@dataclass(frozen=True)
class Reduction:
    """`cell` holds the result as it is read from `file`, and `record` is its run there. Neither is in results/.

    `lines` counts all its files, and `runs` are those on both builds. `passing` is its run on the good build.
    It is not `finished` if time ran out. `one_pass` is the same crash as one pass of the opt tool.
    """

    file: Path
    lines: int
    runs: int
    record: Record
    cell: Cell
    passing: Record | None
    original_lines: int
    finished: bool
    notes: tuple[str, ...] = ()
    one_pass: Reduction | None = None

    @property
    def repro(self) -> Repro:
        return self.cell.repro

    @property
    def document(self) -> dict[str, object]:
        """As --json gives it."""
        return {
            "file": str(self.file),
            "lines": self.lines,
            "runs": self.runs,
            "record": record_fields(self.record),
            "original_lines": self.original_lines,
            "finished": self.finished,
            "notes": self.notes,
            "one_pass": self.one_pass and self.one_pass.document,
        }


def reduce(
    session: Session,
    bad: Cell,
    good: Cell | None,
    failure: Record | None,
    output: Path,
    *,
    match: str | None = None,
    flaky: bool = False,
    seconds: float = DEFAULT_SECONDS,
    source: Path | None = None,
) -> Reduction:
    """Shrinks the repro of `bad` into `output`. `failure` is the bug, if it has been seen already.

    `source` is the repro's own file, which is never overwritten. Raises Inconclusive unless the repro fails on `bad`
    and passes on `good`, and BadInput for a criterion that needs a good build and has none.
    """
    repro = bad.repro
    criterion = criteria.asked(match, repro.judging)
    if good is None and (criterion.relative or repro.judging.good_if):
        raise BadInput(
            f"with {repro.judging.kinds[0]}, only a good build can tell the bug from a broken file. Give --good."
        )
    inputs = [source, *(source.parent / name for name in repro.files), *map(Path, repro.files)] if source else []
    check_output(output, draft_of(bad), inputs)

    def is_expected(record: Record) -> bool:
        return not failure or (record.outcome, record.phase) == (failure.outcome, failure.phase) or failure.flaky

    with Bench(session.measurer) as bench, session.terminal.progress(None), session.terminal.under_way(bad):
        judge = establish(bench, bad, good, criterion, is_expected, flaky or bool(failure and failure.flaky))
        deadline = time.monotonic() + seconds
        result = _Job(session, judge, bad, output, deadline).run()
        side = output.with_name(f"{output.stem}_one_pass.mlir")
        if result.finished and not any(own.resolve() == side.resolve() for own in inputs):
            result = _with_one_pass(session, judge, result, side, deadline)
        result = replace(result, runs=bench.runs)
    session.cache.trim()
    return result


def _with_one_pass(session: Session, judge: Judge, result: Reduction, output: Path, deadline: float) -> Reduction:
    cell, failure = result.cell, result.record
    is_crash = failure.outcome in ("fatal", "segfault", "hang") or failure.diagnostic
    if not (cell.repro.compilers and is_crash) or is_one_pass_already(cell):
        return result
    for text in one_pass_texts(judge.bench, cell, failure):
        bad = replace(cell, repro=read_repro(output, text, Staging(), kind=Lit()))
        good = judge.good and replace(judge.good, repro=bad.repro)
        replay = replace(judge, bad=replace(bad, budget=judge.bad.budget), good=good, passed={})
        if replay.shows_bug(draft_of(bad)) and replay.passes(draft_of(bad)):
            session.terminal.say("One pass alone fails the same way.")
            # IR that no earlier pass has enlarged is as small as the result is.
            job = _Job(session, replay, bad, output, deadline if draft_of(bad).lines > result.lines else None)
            with suppress(Inconclusive):  # the result stands without it
                return replace(result, one_pass=job.run())
    why = "no single pass failed the same way in this build's opt tool, or it has none"
    return replace(result, notes=(*result.notes, f"There is no one-pass form: {why}."))


@dataclass(frozen=True)
class _Job:
    """`cell` is the bad one with its full budget, which the judge's may lack. With no `deadline`, it only confirms."""

    session: Session
    judge: Judge
    cell: Cell
    path: Path
    deadline: float | None

    def run(self) -> Reduction:
        judge, session, original = self.judge, self.session, draft_of(self.cell)
        spins = any(failure.proof == "budget" for failure in judge.bug.failures)
        output = Output(self.path, lambda draft: header_for(draft, self.cell, session.config.imports, spins=spins))
        if self.deadline is None:
            return self._confirmed([original], output, finished=True)
        progress = Progress.of(session.cache.folder, self.cell, judge.good)
        earlier, finished = (None, False) if session.options.fresh else progress.recall(original)
        session.terminal.say(f"The smallest so far is kept in {output.write(original)}.")

        def keep(draft: Draft) -> None:
            output.write(draft)
            progress.save(draft)
            characters = count(sum(map(len, draft.files.values())), "character")
            session.terminal.say(
                f"  {count(draft.lines, 'line')}, {characters}, after {count(judge.bench.runs, 'run')}"
            )

        jobs = 1 if judge.bug.criterion.unit == "s" else session.local.jobs  # runs side by side would slow each other
        problem = Problem(original, judge, jobs=jobs, deadline=self.deadline, on_best=keep)
        try:
            if earlier and earlier != original:
                session.terminal.say("Going on from an earlier reduction of this file. To start again, add --fresh.")
                problem.attempt(lambda: problem.first([earlier]))
            if not (finished and problem.best == earlier):
                reduce_all(problem, self._tools())
            finished = True
        except OutOfTime:
            finished = False
        judge.bench.check_intact()
        result = self._confirmed(problem.history, output, finished=finished)
        progress.save(problem.best, finished=finished)
        return result

    def _tools(self) -> Tools:
        judge = self.judge
        # The bad build stops at the bug, which shows what comes after it. But if the script's own check is what fails,
        # some of the bad build's values are the wrong results themselves.
        watched = judge.good if any(map(is_own_check, judge.bug.failures)) else judge.bad
        watcher = partial(watch, judge.bench, watched) if watched else None
        printer = BuildPrinter(judge.bench, [replace(c, budget=self.cell.budget) for c in (judge.bad, judge.good) if c])
        unused = partial(unused_requirements, self.cell, self.session.config.imports)
        return Tools(self.cell.repro.language, printer, watcher, unused, judge.bug.failures[0].signature or "")

    def _confirmed(self, history: list[Draft], output: Output, *, finished: bool) -> Reduction:
        """The smallest draft that fails again when it is read from its file and measured in full.

        Those that do not are taken off the history.
        """
        judge, original = self.judge, self.cell.repro
        kind = next(kind for kind in KINDS if kind.name == original.form)
        smallest = history[-1]
        while history:
            draft = history[-1]
            file = output.write(draft)
            repro = load_repro(file, test=original.name.partition("::")[2], kind=kind)
            cell = replace(cell_for(self.cell, draft), repro=repro)
            if record := judge.confirm(draft, cell):
                notes = self._notes(record, finished, gave_up=draft is not smallest)
                passing = judge.passed.get(draft.key, judge.bug.passing)
                lines, before = _lines(repro), _lines(original)
                return Reduction(file, lines, judge.bench.runs, record, cell, passing, before, finished, notes)
            history.pop()
        raise Inconclusive(f"{original.filename} no longer shows the bug when it is run as {file}. Try --flaky.")

    def _notes(self, record: Record, finished: bool, *, gave_up: bool) -> tuple[str, ...]:
        notes = []
        if not finished:
            notes.append("The time limit passed, so it may shrink further. The same command goes on from here.")
        if gave_up:
            notes.append("A smaller version did not fail again when it was confirmed, so this one was kept.")
        if self.judge.tries > 1:
            notes.append(
                f"The bug is flaky: the original showed it in {self.judge.rate:.0%} of runs, so each candidate had "
                f"{self.judge.tries} tries. The result: {record.label}."
            )
        frames = tuple(top_frames(record.stack or ""))
        if frames and self.judge.frames and frames != self.judge.frames:
            now, before = " < ".join(frames), " < ".join(self.judge.frames)
            notes.append(f"The result fails in {now}, and the original in {before}. They may be two bugs.")
        if self.judge.good is None:
            same = "in the same frames" if self.judge.frames else "with the very same message"
            if not self.judge.frames and any(map(is_silent, self.judge.bug.failures)):
                same = "in the same way, though with no message and no steady stack that could be another bug"
            notes.append(
                f"There was no good build, so the result was held only to failing {same}. "
                "Nothing has shown that the result is valid input: read it, or give --good."
            )
        return tuple(notes)


def _lines(repro: Repro) -> int:
    return sum(len(text.splitlines()) for text in repro.texts.values())
