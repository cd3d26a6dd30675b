"""Shrinks a program whose results are wrong into one lit file, whose RUN lines have its inputs and right results."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from pathlib import Path

from harness.candidates.cells import header_for, lines_of
from harness.candidates.evaluation import COMPILED, Comparison, Side, printed_by
from harness.candidates.job import Job
from harness.candidates.operation import Flags, Search, Start, start_of, with_files
from harness.candidates.output import Output
from harness.candidates.progress import Progress
from harness.candidates.reduction import Reduction, ending_notes
from harness.candidates.runs import Runs
from harness.config.repro import load_repro
from harness.judge import rounding
from harness.judge.sameness import is_own_check
from harness.model.errors import Inconclusive
from harness.model.judging import Judging
from harness.model.lit import run_lines
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.model.tensors import Tensor
from harness.reduce.candidate import Candidate
from harness.reduce.mlir.program import ENTRY, Program, ProgramCandidate, written
from harness.reduce.mlir.wrong_values import ProgramPasses
from harness.reduce.problem import OutOfTime, Problem
from harness.system.text import count

SCRIPT = "run.sh"
# Every release of a runner has a flag for these. A difference of whole numbers needs none.
TYPES_WITH_A_TOLERANCE = ("f16", "f32", "f64")


@dataclass(frozen=True)
class ValueJob:
    """A job, done by its program's values and not by its text.

    `searched` is the progress of the search for the operation, which a bisection may have made already.
    `right_flags` are as for `start_of`.
    """

    job: Job
    progress: Progress
    searched: Progress
    right_flags: Flags | None = None

    @property
    def runs(self) -> Runs:
        return self.job.tester.runs

    @cached_property
    def _output(self) -> Output:
        """A lit file, unless the user chose a script. Some of its versions may need a folder for their data."""
        output = self.job.output
        if output.chosen:
            return output
        with_data = Candidate(ENTRY, {ENTRY: "", "input0.bin": ""})
        return replace(output, path=output.path.with_suffix(".mlir")).free_for(with_data)

    def run(self) -> Reduction:
        """Raises Inconclusive, with a clause that can follow "because", if it cannot be done in this way."""
        earlier = self.progress.files() or self.searched.files()
        bad = with_files(self.job.cell, earlier) if earlier else self.job.cell
        start = start_of(self.runs, bad, self.job.tester.good, self.right_flags)
        if self.job.tester.pin:
            start.comparison.pin = Side(self.job.tester.pin)
        kept = [start.candidate]
        self.job.say(f"The smallest so far is kept in {self._write(start.comparison, start.candidate)}.")

        def keep(candidate: ProgramCandidate) -> None:
            kept.append(candidate)
            self._write(start.comparison, candidate)
            steps, characters = len(candidate.program.steps), candidate.size[-1]
            size = f"{count(steps, 'operation')}, {count(characters, 'character')}"
            self.job.say(f"  {size}, after {count(self.runs.count, 'run')}")

        try:
            smaller = (
                start.candidate
                if earlier
                else Search(start, self.job.jobs, self.job.deadline, self.searched, keep).run()[1]
            )
            if smaller is not kept[-1]:
                keep(smaller)
            if not (self.progress.files() and self.progress.is_exhausted()):
                self._shrink(replace(start, candidate=smaller), keep)
                self.progress.save_exhausted(kept[-1])
            finished = True
        except OutOfTime:
            finished = False
        self.runs.check_intact()
        return self._confirmed(start.comparison, kept, finished=finished)

    def _shrink(self, start: Start, keep: Callable[[ProgramCandidate], None]) -> None:
        def on_best(candidate: Candidate) -> None:
            assert isinstance(candidate, ProgramCandidate)
            self.progress.save(candidate)
            keep(candidate)

        comparison = start.comparison
        problem = Problem(start.candidate, comparison, jobs=self.job.jobs, deadline=self.job.deadline, on_best=on_best)
        problem.attempt(ProgramPasses(problem, comparison.printer, comparison).shrink)

    def _write(self, comparison: Comparison, candidate: ProgramCandidate) -> Path:
        output, most_lines = self._output, lines_of(self.job.cell.repro)
        whole = with_expectation(comparison, candidate, most_lines, as_script=output.path.suffix == ".sh")
        comment = "#" if whole.entry == SCRIPT else "//"
        repro = replace(self.job.cell.repro, judging=Judging(), arguments=(), requirements=(), comment=comment)
        header = header_for(whole, replace(self.job.cell, repro=repro), self.job.imports)
        return output.free_for(whole).write(whole, header)

    def _confirmed(self, comparison: Comparison, kept: list[ProgramCandidate], *, finished: bool) -> Reduction:
        """The last that fails on the bad build and passes on the good ones when it is read from its file."""
        for candidate in reversed(kept):
            file = self._write(comparison, candidate)
            repro = load_repro(file)

            def measured(cell: Cell, repro: Repro = repro) -> Record:
                return pool(self.runs.measure(replace(cell, repro=repro), Repeat()))

            record = measured(self.job.cell)
            if not (record.outcome == "error" and is_own_check(record) and not record.verdict.refusal):
                continue
            passing = [measured(cell) for cell in (self.job.tester.good, self.job.tester.pin) if cell]
            if all(each.outcome == "clean" for each in passing):
                return Reduction(
                    file=file,
                    lines=lines_of(repro),
                    runs=self.runs.count,
                    run_seconds=self.runs.seconds,
                    record=record,
                    cell=replace(self.job.cell, repro=repro, confinement=self.runs.confinement),
                    passing=passing[0] if passing else None,
                    original_lines=lines_of(self.job.cell.repro),
                    finished=finished,
                    notes=_notes(comparison, finished=finished, is_smallest=candidate is kept[-1]),
                )
        raise Inconclusive("no file with its right results written out failed on the bad build only")


def _notes(comparison: Comparison, *, finished: bool, is_smallest: bool) -> tuple[str, ...]:
    notes = ending_notes(finished=finished, is_smallest=is_smallest)
    if control := comparison.good.control:
        flags = shlex.join(control.compiling.flags)
        notes.append(f"There was no good build, so it expects the results that this one gives with {flags}.")
    return tuple(notes)


def with_expectation(
    comparison: Comparison, candidate: ProgramCandidate, most_lines: int, *, as_script: bool = False
) -> Candidate:
    """A repro that fails unless it gets the good build's results: a lit file, or a script with the IR beside it.

    The RUN lines become one if the file would otherwise have more than `most_lines`.
    """
    program, (wrong, right) = candidate.program, comparison.shown[candidate.key]
    folder, source, module = ("", ENTRY, COMPILED) if as_script else ("%S/", "%s", "%t")
    inputs, files = written(program.inputs, "input", folder)
    checks = ""
    # A runner cannot compare scalars, and before it learnt better, it took a NaN for equal to anything.
    if any(tensor.is_scalar or not tensor.is_finite for tensor in (*wrong, *right)):
        compiling, running = program.call.words(source, module, inputs=inputs)
        running += ["|", "FileCheck", "--match-full-lines", source]
        lines = printed_by(comparison.runs, comparison.good, candidate).splitlines()
        checks = "".join(f"// CHECK{'{LITERAL}' if '[[' in line else ''}: {line}\n" for line in lines if line.strip())
    else:
        expected, more_files = written(right, "expected", folder)
        compiling, running = program.call.words(source, module, inputs=inputs, expected=expected)
        running += _tolerances(program, wrong, right)
        files |= more_files
    files = {**program.call.files, **files}
    if not as_script:
        commands, rest = run_lines(compiling, running), checks + candidate.ir
        if (commands + rest).count("\n") > most_lines:
            commands = run_lines([*compiling, "&&", *running], width=inf)
        return Candidate(ENTRY, {ENTRY: commands + rest, **files})
    script = f"set -eo pipefail\n{shlex.join(compiling)}\n{shlex.join(running)}\n".replace(" '|' ", " | ")
    return Candidate(SCRIPT, {SCRIPT: script, ENTRY: checks + candidate.ir, **files})


def _tolerances(program: Program, wrong: list[Tensor], right: list[Tensor]) -> list[str]:
    """For each type of float, the limit that a wrong result needs, or else the widest that rounding may."""
    flags = []
    for element in TYPES_WITH_A_TOLERANCE:
        pairs = [(bad, good) for bad, good in zip(wrong, right, strict=True) if good.element == element]
        if all(tensor.is_whole for pair in pairs for tensor in pair):
            continue
        through = program.float_types
        differing = [pair for pair in pairs if rounding.differs(*pair, through)]
        limit = max(rounding.threshold(*pair, through) for pair in differing or pairs)
        flags.append(f"{program.call.running.toolchain.tolerance.format(type=element)}={limit:g}")
    return flags
