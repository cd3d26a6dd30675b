"""Shrinks one repro into one output, and confirms the result from its file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness.candidates.cells import (
    candidate_of,
    cell_for,
    header_for,
    lines_of,
    read_result,
    unused_requirements,
    with_control_of,
)
from harness.candidates.one_pass import as_repro, is_one_pass_already, one_pass_texts
from harness.candidates.output import Output
from harness.candidates.progress import Progress
from harness.candidates.reduction import Reduction, ending_notes
from harness.candidates.services import BuildPrinter, watch
from harness.candidates.tester import Tester
from harness.judge.failures import CRASHES_AND_HANGS
from harness.judge.frames import top_frames
from harness.judge.hangs import spins
from harness.judge.sameness import is_own_check, is_silent
from harness.model.errors import Inconclusive
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.reduce.candidate import Candidate
from harness.reduce.plan import Tools, reduce_all
from harness.reduce.problem import OutOfTime, Problem
from harness.system.text import count


class _ForksMislead(Exception):
    """A candidate that held in forks does not in fresh processes."""


@dataclass(frozen=True)
class Job:
    """The reduction of one cell, which is the bad one with its full budget. The tester's may have a shorter.

    `imports` are matrix.yaml's. At most `jobs` candidates run at once, and none after the `deadline`.
    """

    tester: Tester
    cell: Cell
    output: Output
    imports: Mapping[str, str]
    jobs: int
    deadline: float
    say: Callable[[str], None]

    def run(self, progress: Progress | None = None, earlier: Candidate | None = None) -> Reduction:
        """`earlier` is how far another run had come."""
        kept = [candidate_of(self.cell)]
        self.say(f"The smallest so far is kept in {self._write(kept[0])}.")
        try:
            finished = self._shrink(kept, progress, earlier)
        except _ForksMislead:
            self.say("A version that held in a fork did not in a fresh process, so all runs are fresh from here on.")
            self.tester.forks = False
            if progress:
                progress.save(kept[-1])
            finished = self._shrink(kept, progress, None)
        self.tester.runs.check_intact()
        return self._confirmed(kept, finished=finished)

    def _shrink(self, kept: list[Candidate], progress: Progress | None, earlier: Candidate | None) -> bool:
        """Goes on from the last of `kept`, and adds each smaller one that holds in fresh processes.

        Fresh runs are what forks are there to save. So with forks, they are made only at half the size, and at the end.
        Returns False if time ran out.
        """
        tester = self.tester

        def keep(candidate: Candidate) -> None:
            if tester.forks and not replace(tester, forks=False).holds(candidate):
                raise _ForksMislead
            kept.append(candidate)
            self._write(candidate)
            characters = count(sum(map(len, candidate.files.values())), "character")
            self.say(f"  {count(candidate.lines, 'line')}, {characters}, after {count(tester.runs.count, 'run')}")

        def on_best(candidate: Candidate) -> None:
            if progress:
                progress.save(candidate)
            if not tester.forks or 2 * candidate.lines <= kept[-1].lines:
                keep(candidate)

        is_exhausted = progress is not None and progress.is_exhausted()
        is_timed = tester.bug.judge.criterion.scale.unit == "s"  # runs side by side would slow each other
        problem = Problem(kept[-1], tester, jobs=1 if is_timed else self.jobs, deadline=self.deadline, on_best=on_best)
        try:
            if earlier:
                problem.attempt(lambda: problem.first([earlier]))
            if not (is_exhausted and earlier and problem.best.key == earlier.key):
                reduce_all(problem, self._tools())
            finished = True
        except OutOfTime:
            finished = False
        if problem.best is not kept[-1]:
            keep(problem.best)
        if progress and finished:
            progress.save_exhausted(problem.best)
        return finished

    def with_one_pass(self, result: Reduction) -> Reduction:
        """Adds the same crash as one pass of the opt tool, where the repro is a compiler's."""
        tester, cell, failure = self.tester, result.cell, result.record
        is_crash = failure.outcome in CRASHES_AND_HANGS or failure.verdict.diagnostic
        if not (cell.repro.compilers and is_crash) or is_one_pass_already(cell):
            return result
        path = self.output.path.with_name(f"{self.output.path.stem}_one_pass.mlir")
        why = "no single pass failed the same way in this build's opt tool, or it has none"
        for text in one_pass_texts(tester.runs, cell, failure):
            repro = as_repro(text, cell, path)
            bad = replace(cell, repro=repro)
            good = tester.good and replace(tester.good, repro=repro)
            # IR from the middle of one build's pipeline need not suit a build as far away as the one to pin.
            replay = replace(tester, bad=replace(bad, budget=tester.bad.budget), good=good, pin=None, passed={})
            candidate = candidate_of(bad)
            if not replay.shows_bug(candidate):
                continue
            notes: tuple[str, ...] = ()
            if not replay.passes(candidate):
                if not good:
                    continue
                on_good = pool(tester.runs.measure(good, Repeat()))  # only a whole measurement tells every refusal
                if not on_good.verdict.refusal:
                    why = f"one pass alone fails the same way, but on {good.build} that gives {on_good.description}"
                    continue
                replay = replace(replay, good=None, passed={}, bug=replace(replay.bug, passing=None))
                refusal = f"does not accept its IR or its pass ({on_good.verdict.signature})"
                notes = (f"The one-pass form was not seen to pass anywhere: {good.build} {refusal}.",)
            self.say("One pass alone fails the same way.")
            output = replace(self.output, path=path, chosen=False).free_for(candidate)
            job = replace(self, tester=replay, cell=bad, output=output)
            with suppress(Inconclusive):  # the result stands without it
                is_enlarged = candidate.lines > result.lines  # by the earlier passes
                one_pass = job.run() if is_enlarged else job._confirmed([candidate], finished=True)
                return replace(result, one_pass=one_pass, notes=(*result.notes, *notes))
        return replace(result, notes=(*result.notes, f"There is no one-pass form: {why}."))

    def _write(self, candidate: Candidate) -> Path:
        cell = with_control_of(self.cell, self.output.name_of(candidate))
        header = header_for(candidate, cell, self.imports, spins=any(map(spins, self.tester.bug.failures)))
        return self.output.write(candidate, header)

    def _tools(self) -> Tools:
        tester = self.tester
        # The bad build stops at the bug, which shows what comes after it. But if the script's own check is what fails,
        # some of the bad build's values are the wrong results themselves.
        watched = tester.good if any(map(is_own_check, tester.bug.failures)) else tester.bad
        builds = [replace(cell, budget=self.cell.budget) for cell in (tester.bad, tester.good) if cell]
        return Tools(
            language=self.cell.repro.language,
            printer=BuildPrinter(tester.runs, builds),
            watch=partial(watch, tester.runs, watched) if watched else None,
            unused=partial(unused_requirements, self.cell, self.imports),
            message=tester.bug.failures[0].verdict.signature or "",
        )

    def _confirmed(self, history: list[Candidate], *, finished: bool) -> Reduction:
        """The smallest candidate that fails again when it is read from its file and measured in full."""
        tester, original = self.tester, self.cell.repro
        for candidate in reversed(history):
            file = self._write(candidate)
            repro = read_result(file, original)
            cell = replace(cell_for(self.cell, candidate), repro=repro, confinement=tester.runs.confinement)
            if record := tester.confirm(candidate, cell):
                return Reduction(
                    file=file,
                    lines=lines_of(repro),
                    runs=tester.runs.count,
                    run_seconds=tester.runs.seconds,
                    record=record,
                    cell=cell,
                    passing=tester.passed.get(candidate.key, tester.bug.passing),
                    original_lines=lines_of(original),
                    finished=finished,
                    notes=_notes(tester, record, finished=finished, is_smallest=candidate is history[-1]),
                )
        raise Inconclusive(f"{original.filename} no longer shows the bug when it is run as {file}. Try --flaky.")


def _notes(tester: Tester, record: Record, *, finished: bool, is_smallest: bool) -> tuple[str, ...]:
    notes = ending_notes(finished=finished, is_smallest=is_smallest)
    if tester.tries > 1:
        notes.append(
            f"The bug is flaky: the original showed it in {tester.rate:.0%} of runs, so each candidate had "
            f"{tester.tries} tries. The result: {record.label}."
        )
    frames = tuple(top_frames(record.evidence.stack or ""))
    if frames and tester.frames and frames != tester.frames and not spins(record):
        now, before = " < ".join(frames), " < ".join(tester.frames)
        notes.append(f"The result fails in {now}, and the original in {before}. They may be two bugs.")
    if tester.good is None:
        notes.append(
            f"There was no good build, so the result was held only to failing {_likeness(tester)}. "
            "Nothing has shown that the result is valid input: read it, or give --good."
        )
    if tester.runs.confinement is None:
        notes.append("It was not confined, so it may write or delete what the original does not. Read it first.")
    return tuple(notes)


def _likeness(tester: Tester) -> str:
    if tester.bad.repro.judging.control:
        return "with the same output, and the same from its control"
    if tester.frames:
        return "in the same frames"
    if any(map(is_silent, tester.bug.failures)):
        return "in the same way, though with no message and no steady stack that could be another bug"
    return "with the very same message"
