"""Has builds compile and run a program, and compares what it returns. No stored expectation enters."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from harness.candidates.runs import Runs
from harness.judge.rounding import any_differs, differs
from harness.model.judging import Judging
from harness.model.records import Record
from harness.model.repros import Cell, Rules
from harness.model.tensors import Tensor, read_npy
from harness.reduce.candidate import Candidate
from harness.reduce.language import Printer
from harness.reduce.mlir import graph, suspects
from harness.reduce.mlir.mending import is_uninitialised, makers_of
from harness.reduce.mlir.program import ENTRY, Call, Program, ProgramCandidate, written
from harness.reduce.mlir.types import NumberType, number_type
from harness.reduce.mlir.wrong_values import Results, candidates_for
from harness.system.child import scratch_folder
from harness.system.threads import map_parallel

SCRIPT, COMPILED = "evaluate.sh", "model.compiled"
LARGEST_RESULT = 500_000_000  # bytes
JUNK = 77  # in place of what was never initialised. Fresh memory is all zeros, which would hide that it is read.


@dataclass(frozen=True)
class Side:
    """Where a program runs: on the build of a cell, and with its own flags unless there is a `control`'s call."""

    cell: Cell
    control: Call | None = None

    def __str__(self) -> str:
        return "the control" if self.control else str(self.cell.build)


@dataclass(frozen=True)
class Evaluation:
    """One compilation, and the results of each run of what it made. There are no `runs` if anything failed."""

    record: Record
    runs: list[list[Tensor]]

    @property
    def results(self) -> list[Tensor] | None:
        return self.runs[0] if self.runs else None


def evaluate(runs: Runs, side: Side, candidate: ProgramCandidate, times: int = 1) -> Evaluation:
    kinds = [number_type(value.type) for value in candidate.program.results]
    with scratch_folder() as folder:
        files = [[_result_file(folder, f"{run}.{at}", kind) for at, kind in enumerate(kinds)] for run in range(times)]
        record = runs.run_for_files(
            _cell_for(side, candidate, [[f"@{path}" for path in each] for each in files]), folder
        )
        if record.outcome != "clean":
            return Evaluation(record, [])
        try:
            return Evaluation(record, [list(map(_read_result, each, kinds)) for each in files])
        except (OSError, ValueError):
            return Evaluation(record, [])


def printed_by(runs: Runs, side: Side, candidate: ProgramCandidate) -> str:
    """Its results, as the runner prints them."""
    with scratch_folder() as folder:
        return runs.run_for_files(_cell_for(side, candidate, [[]]), folder).evidence.stdout


def _cell_for(side: Side, candidate: ProgramCandidate, outputs: Sequence[Sequence[str]]) -> Cell:
    """Its repro is a script that compiles once, and makes a run for each list of `outputs`."""
    call = side.control or candidate.program.call
    inputs, files = written(candidate.program.inputs, "input")
    commands = [call.words(ENTRY, COMPILED, inputs=inputs, outputs=tuple(each)) for each in outputs]
    lines = [commands[0][0], *(running for _, running in commands)]
    repro = replace(
        side.cell.repro,
        filename=SCRIPT,
        source="".join(f"{shlex.join(words)}\n" for words in lines),
        files={**call.files, **files, ENTRY: candidate.ir},
        command=("bash", "-e", "%s"),
        arguments=(),
        form="shell",
        rules=Rules(shell=True, any_crash=True),
        judging=Judging(),
        expectations=(),
    )
    return replace(side.cell, repro=repro)


def _result_file(folder: Path, stem: str, kind: NumberType | None) -> Path:
    return folder / f"{stem}.{'bin' if kind and kind.element == 'bf16' else 'npy'}"


def _read_result(path: Path, kind: NumberType | None) -> Tensor:
    if kind is None or path.is_symlink() or not path.is_file() or path.stat().st_size > LARGEST_RESULT:
        raise ValueError(path)
    if path.suffix == ".bin":
        return Tensor.of_bytes(path.read_bytes(), kind.static_shape or (), kind.element)
    return replace(read_npy(path.read_bytes()), is_scalar=kind.is_scalar)


@dataclass
class Comparison:
    """The test of a program: the bad build's results must differ from the good one's, and those must be sound.

    The result must also be right on the build that the user is told to `pin`. `shown` has the results of each
    candidate that has shown the bug.
    """

    runs: Runs
    printer: Printer
    bad: Side
    good: Side
    pin: Side | None = None
    shown: dict[str, tuple[list[Tensor], list[Tensor]]] = field(default_factory=dict)

    def on_both(self, candidate: ProgramCandidate) -> list[Evaluation]:
        """The bad build's, and the good one's with two runs."""
        jobs = [(self.bad, 1), (self.good, 2)]
        return map_parallel(lambda job: evaluate(self.runs, job[0], candidate, job[1]), jobs, 2)

    def results(self, candidate: ProgramCandidate) -> Results:
        if candidate.key in self.shown:
            return Results(*self.shown[candidate.key])
        bad, good = self.on_both(candidate)
        return Results(bad.results, steady_results(candidate.program, good))

    def shows_bug(self, candidate: Candidate) -> bool:
        assert isinstance(candidate, ProgramCandidate)
        program, through = candidate.program, candidate.program.float_types
        # With only steps gone the right results are known, and the good build is asked only if the bad one's differ.
        known, wrong = program.known_results, None
        if known:
            wrong = evaluate(self.runs, self.bad, candidate).results
            if not (wrong and any_differs(wrong, known, through)):
                return False
        right = sound_results(program, evaluate(self.runs, self.good, candidate, 2))
        if not right or (any_differs(right, known, through) if known else self._has_overflowed(right)):
            return False
        wrong = wrong or evaluate(self.runs, self.bad, candidate).results
        if not (wrong and any_differs(wrong, right, through)):
            return False
        self.shown[candidate.key] = wrong, right
        return True

    def passes(self, candidate: Candidate) -> bool:
        """The slower checks, which only a candidate that shows the bug gets."""
        assert isinstance(candidate, ProgramCandidate)
        self.runs.check_intact()
        _, right = self.shown[candidate.key]
        if self.reads_uninitialised(candidate) is not False:
            return False
        if self.pin is None:
            return True
        pinned = evaluate(self.runs, self.pin, candidate).results
        return pinned is not None and not any_differs(pinned, right, candidate.program.float_types)

    def reads_uninitialised(self, candidate: ProgramCandidate) -> bool | None:
        """Whether its results change when its empty tensors are full of junk. None if that cannot be tried."""
        program = candidate.program.copy()
        made = makers_of(filter(is_uninitialised, program.ops))
        empty = [value for value in made if number_type(value.type) and graph.may_be_read(value, program.function)]
        if not empty:
            return False
        returned = self.on_good(suspects.exposing(program, empty))  # for their shapes, which may be dynamic
        if returned is None:
            return None
        for value, tensor in zip(program.results, self.shown[candidate.key][1], strict=True):
            value.data = tensor
        for value, tensor in zip(empty, returned[-len(empty) :], strict=True):
            value.data = tensor.with_values(np.full(tensor.array.shape, JUNK))
        filled = program.keeping({op.number for op in program.steps}, fed={made[value].number for value in empty})
        results, known = self.on_good(filled), filled.known_results
        return any_differs(results, known, program.float_types) if results and known else None

    def on_good(self, program: Program) -> list[Tensor] | None:
        (candidate,) = candidates_for(self.printer, [program])
        return evaluate(self.runs, self.good, candidate).results if candidate else None

    def _has_overflowed(self, right: Sequence[Tensor]) -> bool:
        """Whether an edit has brought in an infinity or a NaN, on which right builds need not agree."""
        had_none = all(tensor.is_finite for _, before in list(self.shown.values()) for tensor in before)
        return had_none and not all(tensor.is_finite for tensor in right)


def steady_results(program: Program, evaluation: Evaluation) -> list[Tensor | None] | None:
    """None for each in which its two runs differ, or which has not the shape of its type, as with unsound IR."""
    if not evaluation.runs:
        return None
    results: list[Tensor | None] = []
    through = program.float_types
    for value, first, second in zip(program.results, *evaluation.runs, strict=True):
        kind = number_type(value.type)
        results.append(first if kind and kind.fits(first) and not differs(second, first, through) else None)
    return results


def sound_results(program: Program, evaluation: Evaluation) -> list[Tensor] | None:
    """None unless all are steady."""
    steady = steady_results(program, evaluation)
    return evaluation.results if steady and all(steady) else None
