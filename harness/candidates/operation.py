"""Finds the operation at which a program's results go wrong, by cutting the program down to it."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from harness.candidates.evaluation import Comparison, Side, sound_results
from harness.candidates.programs import Source, control_call, sources_of
from harness.candidates.progress import Progress
from harness.candidates.runs import Runs
from harness.candidates.services import BuildPrinter
from harness.config.kinds.lit import Lit
from harness.judge.hangs import short_budget
from harness.judge.rounding import any_differs, differs
from harness.model.errors import Inconclusive
from harness.model.locations import Operation, Operations
from harness.model.repros import Cell
from harness.model.tensors import Tensor
from harness.reduce.candidate import Candidate
from harness.reduce.mlir import graph
from harness.reduce.mlir.generic import Op
from harness.reduce.mlir.locations import source_in
from harness.reduce.mlir.mending import makers_of
from harness.reduce.mlir.program import ENTRY, Program, ProgramCandidate
from harness.reduce.mlir.wrong_values import ProgramPasses, candidates_for
from harness.reduce.problem import Problem

Flags = tuple[str, ...]
LEAST_BUDGET, SLACK = 20.0, 2  # a program that returns all its values takes several times as long to compile
MOST_HARMLESS = 3


@dataclass(frozen=True)
class Start:
    """A program of the repro that was seen to give wrong results, and the test of its smaller versions."""

    candidate: ProgramCandidate
    comparison: Comparison
    file: str | None


def start_of(runs: Runs, bad: Cell, good: Cell | None, right_flags: Flags | None = None) -> Start:
    """Raises Inconclusive with a clause that can follow "because".

    With no good build, right values come from the repro's control, or else from the bad build with the `right_flags`.
    """
    printer = BuildPrinter(runs, [cell for cell in (bad, good) if cell])
    control = None if good else control_call(bad)
    if not (good or control) and right_flags is None:
        raise Inconclusive("there is no good build, and no control that compiles and runs, to take right values from")
    causes = []
    for source in sources_of(runs, printer, bad):
        try:
            if isinstance(source, Inconclusive):
                raise source
            right, call = Side(good or bad, control), source.program.call
            if not (good or control):
                right = Side(bad, call.with_flags(right_flags or (), call.running.flags))
            return _seen_wrong(Comparison(runs, printer, Side(bad), right), source)
        except Inconclusive as cause:
            causes.append(cause)
    raise causes[0] if causes else Inconclusive("the repro has no steps that compile IR and run it")


def with_files(cell: Cell, files: dict[str, str]) -> Cell:
    """With an earlier candidate as its repro."""
    others = {name: text for name, text in files.items() if name != ENTRY}
    repro = replace(cell.repro, filename=ENTRY, source=files[ENTRY], files=others, form="lit", arguments=())
    return replace(cell, repro=Lit().complete(repro, Path(ENTRY)))


def _operation(op: Op, file: str | None) -> Operation:
    return Operation(graph.name_of(op), op.line, file, source_in(op.location))


def _seen_wrong(comparison: Comparison, source: Source) -> Start:
    """With its calls inlined and all else gone, unless the bug goes with that."""
    program = source.program
    flat = replace(program, module=graph.flattened(program.module, program.name))
    forms = candidates_for(comparison.printer, [flat.without(()), program])
    why = "its IR does not verify once it is printed again"
    for candidate in {each.key: each for each in forms if each}.values():
        bad, good = comparison.on_both(candidate)
        wrong, right = bad.results, sound_results(candidate.program, good)
        if wrong and right and any_differs(wrong, right, candidate.program.float_types):
            comparison.shown[candidate.key] = wrong, right
            if comparison.reads_uninitialised(candidate):
                raise Inconclusive("its results depend on a tensor that is never initialised, so none is right")
            budget = max(LEAST_BUDGET, SLACK * short_budget(inf, [bad.record, good.record]))
            sides = (
                replace(side, cell=replace(side.cell, budget=budget)) for side in (comparison.bad, comparison.good)
            )
            comparison.bad, comparison.good = sides
            return Start(candidate, comparison, source.file)
        if not (wrong and good.results):
            side, record = (comparison.good, good.record) if wrong else (comparison.bad, bad.record)
            why = f"compiled and run by itself on {side}, it gives no results to compare: {record.description}"
        elif not right:
            why = f"its results differ between two runs on {comparison.good}"
        else:
            why = f"its results differ from those of {comparison.good} by no more than rounding explains"
    raise Inconclusive(why)


@dataclass(frozen=True)
class Search:
    """The search for the operation. `on_smaller` hears of each smaller program."""

    start: Start
    jobs: int
    deadline: float
    progress: Progress
    on_smaller: Callable[[ProgramCandidate], None] = lambda _: None

    def run(self) -> tuple[Operations, ProgramCandidate]:
        """The answer, and the program of just those operations. Raises OutOfTime or Inconclusive."""
        whole: ProgramCandidate | None = self.start.candidate
        harmless: list[str] = []
        while whole and len(harmless) <= MOST_HARMLESS:
            found = self._cut_down(whole)
            answer = self._answer(found)
            if not (answer.first and self._is_harmless(found, whole.program)):
                notes = (
                    f"{each} differs between the builds too, but that does the results no harm." for each in harmless
                )
                answer = replace(answer, notes=(*answer.notes, *notes))
                self.progress.save(found)
                self.progress.save_operations(answer)
                return answer, found
            harmless.append(f"{answer.first.name} on line {answer.first.line}")
            whole = self._still_wrong_without(found, whole.program)
        raise Inconclusive(f"only {' and '.join(harmless)} was seen to differ, and that does the results no harm")

    def _cut_down(self, whole: ProgramCandidate) -> ProgramCandidate:
        comparison = self.start.comparison
        numbers = [op.number for op in self.start.candidate.program.steps]

        def on_best(candidate: Candidate) -> None:
            assert isinstance(candidate, ProgramCandidate)
            self.progress.save_steps_left([numbers.index(op.number) for op in candidate.program.steps])
            self.on_smaller(candidate)

        hint = [numbers[position] for position in self.progress.steps_left() if position < len(numbers)]
        problem = Problem(whole, comparison, jobs=self.jobs, deadline=self.deadline, on_best=on_best)
        passes = ProgramPasses(problem, comparison.printer, comparison)
        problem.attempt(lambda: passes.cut_down(hint))
        return passes.candidate

    def _is_harmless(self, found: ProgramCandidate, whole: Program) -> bool:
        """Whether the good build gets the right results even from the wrong values of these operations.

        It does where the rest uses only a part of a value, or where one build just approximates a function better.
        """
        comparison, through = self.start.comparison, whole.float_types
        spoilt = _with_results_of(found, comparison.shown[found.key][0], whole)
        if not whole.known_results or any_differs(spoilt.known_results or [], whole.known_results, through):
            return False  # one of them is a result itself
        rest = _after(spoilt, found)
        results, known = comparison.on_good(rest), rest.known_results
        return bool(results and known and not any_differs(results, known, through))

    def _still_wrong_without(self, found: ProgramCandidate, whole: Program) -> ProgramCandidate | None:
        """The whole, with the right values in place of these operations, if its results are wrong even so."""
        comparison = self.start.comparison
        cured = _with_results_of(found, comparison.shown[found.key][1], whole)
        (rest,) = candidates_for(comparison.printer, [_after(cured, found)])
        return rest if rest and comparison.shows_bug(rest) else None

    def _answer(self, found: ProgramCandidate) -> Operations:
        program, comparison = found.program, self.start.comparison
        pairs = zip(program.results, *comparison.shown[found.key], strict=True)
        wrong = {value for value, bad, good in pairs if differs(bad, good, program.float_types)}
        first = next((op for op in program.ops if wrong.intersection(op.results)), None)
        if first is None:
            return Operations(why_none="the wrong result is one of the arguments, which no operation touches")
        file = self.start.file
        group = tuple(_operation(op, file) for op in program.steps) if len(program.steps) > 1 else ()
        notes: tuple[str, ...] = () if file else ("Its line is one of the IR that an earlier step of the repro makes.",)
        if control := comparison.good.control:
            flags = shlex.join(control.compiling.flags)
            notes += (f"With no good build, the right values were those of this one with {flags}.",)
        return Operations(_operation(first, file), group, notes=notes)


def _with_results_of(found: ProgramCandidate, results: list[Tensor], whole: Program) -> Program:
    """A copy of the whole, in which the values that a part of it returns have this data."""
    places = {value: (op.number, at) for op in found.program.ops for at, value in enumerate(op.results)}
    data = dict(zip(map(places.get, found.program.results), results, strict=True))
    whole = whole.copy()
    for op in whole.ops:
        for at, value in enumerate(op.results):
            value.data = data.get((op.number, at), value.data)
    return whole


def _after(whole: Program, found: ProgramCandidate) -> Program:
    """Without the steps that were found, and without those that only they used."""
    gone = {op.number for op in found.program.steps}
    makers = makers_of(whole.ops)
    needed: set[int] = set()
    waiting = list(whole.results)
    while waiting:
        op = makers.get(waiting.pop())
        if op and op.number not in needed and op.number not in gone:
            needed.add(op.number)
            waiting += graph.captured(op)
    return whole.keeping(needed)
