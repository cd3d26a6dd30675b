"""Finds, among a script's calls, the one that shows its bug with no Python at all."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path

from harness.candidates.runs import Runs
from harness.candidates.services import opt_tool
from harness.candidates.tester import decided_run
from harness.capture.calls import Buffer, Call, Compilation, Execution
from harness.capture.cells import LitCells
from harness.capture.lit_files import LitFile
from harness.capture.results import conclusive, results_of
from harness.capture.source_lines import with_source_lines
from harness.judge import judge_for, rounding
from harness.judge.failures import CRASHES_AND_HANGS
from harness.judge.repeats import take_baseline
from harness.judge.sameness import SameBug
from harness.model.errors import BadInput, Inconclusive
from harness.model.families import Toolchain
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.model.steps import toolchain_of
from harness.model.tensors import Tensor, element_named
from harness.model.workarounds import FlagChange
from harness.probe.verdict import normalize
from harness.system.child import scratch_folder
from harness.system.threads import map_parallel

MOST_CALLS, MOST_COMPILATIONS = 6, 3  # that are tried, and of those that one run may have come from
NO_RIGHT_VALUES = "no build is known to give the right values"
BYTECODE = b"ML\xefR"


@dataclass(frozen=True)
class Found:
    """A lit file, with its `failure` on the bad build and its run on the good one, if there is a good one."""

    lit: LitFile
    failure: Record
    passing: Record | None


@dataclass(frozen=True)
class Search:
    """The search for one script, whose `failure` is the bug. `cells` have its two builds.

    With no good build, the right values are those that the bad one gives with a `workaround`.
    """

    runs: Runs
    cells: LitCells
    failure: Record
    workaround: FlagChange | None = None

    def find(self, calls: Sequence[Call]) -> Found:
        """Raises Inconclusive with the reason of the likeliest call, as a clause that can follow "because"."""
        reasons = []
        for call in islice(self._suspects(calls), MOST_CALLS):
            try:
                return self._of_a_compilation(call) if isinstance(call, Compilation) else self._of_an_execution(call)
            except (Inconclusive, BadInput) as reason:
                reasons.append(str(reason).rstrip("."))
        if not calls:
            raise Inconclusive("it makes no call of the compiler")
        raise Inconclusive(reasons[0] if reasons else "all its calls of the compiler end well")

    def _suspects(self, calls: Sequence[Call]) -> Iterator[Call]:
        """The latest first, since a script stops at its failure. pytest goes on, but names the test."""
        output = self.failure.evidence.stdout
        latest = list(reversed(calls))
        latest.sort(key=lambda call: not (call.test and call.test in output))
        distinct = [call for call, _ in groupby(latest)]  # a loop may make one call again and again
        if self.cells.is_measured:
            yield from distinct
            return
        yield from (call for call in distinct if call.failed)
        if self.failure.outcome not in CRASHES_AND_HANGS:
            yield from (call for call in distinct if isinstance(call, Execution) and not call.failed)

    def _of_a_compilation(self, call: Compilation) -> Found:
        return self._checked(self._compiling(call))

    def _of_an_execution(self, call: Execution) -> Found:
        """Nothing says which compilation it ran, so each that has its function is tried."""
        toolchain = toolchain_of(self.cells.bad.family)
        assert toolchain
        reasons = []
        for lit in islice(self._running(call, toolchain), MOST_COMPILATIONS):
            try:
                if call.failed or self.cells.is_measured:
                    return self._checked(lit)
                return self._checked(self._with_right_values(lit, call, toolchain))
            except Inconclusive as reason:
                reasons.append(reason)
        raise reasons[0] if reasons else Inconclusive("the module that it runs was not seen to be compiled")

    def _compiling(self, call: Compilation) -> LitFile:
        script = self.cells.bad
        tool = call.tool or opt_tool(script.family, script.repro)
        if tool is None:
            raise Inconclusive(f"{script.family.name} has no tool that runs passes")
        if call.ir is None:
            raise Inconclusive("its IR is too large")
        ir = with_source_lines(self._as_text(call.ir.read_bytes()), script.repro.texts)
        return LitFile(self.cells.filename, ir, (tool, *call.flags)).with_files(_contents(call.files))

    def _running(self, call: Execution, toolchain: Toolchain) -> Iterator[LitFile]:
        made = [each for each in reversed(call.earlier) if each.tool == toolchain.compiler and not each.failed]
        for compilation in made:
            lit = self._compiling(compilation)
            if not call.function or re.search(rf'@"?{re.escape(call.function)}\b', lit.ir):
                lit = lit.with_run(toolchain, call.flags, call.function)
                lit = lit.with_values(toolchain.input, "input", list(map(_value, call.inputs)))
                lit = lit.with_values(toolchain.expected, "expected", call.expected)
                yield lit.with_files(_contents(call.files))

    def _with_right_values(self, lit: LitFile, call: Execution, toolchain: Toolchain) -> LitFile:
        """Those of the good build, if the bad one gives the lit file what it gave the script."""
        bad, good = self.cells.bad, self.cells.good
        if good:
            reference = self.cells.of(lit, good)
        elif self.workaround:
            reference = self.cells.of(replace(lit, compiling=self.workaround.applied_to(lit.compiling)), bad)
        else:
            raise Inconclusive(NO_RIGHT_VALUES)
        wrong, right = map_parallel(partial(results_of, self.runs), [self.cells.of(lit, bad), reference], 2)
        seen = [value for value in map(_value, call.results or ()) if isinstance(value, Tensor)]
        if len(seen) == len(wrong) and rounding.any_differs(wrong, seen):
            raise Inconclusive("alone, its compiled function gives other values than in the script")
        if len(right) != len(wrong) or not rounding.any_differs(wrong, right):
            where = f"on {good.build.version}" if good else "with the workaround"
            raise Inconclusive(f"its IR gives the same values {where} as on {bad.build.version}")
        return lit.expecting(toolchain, right, wrong)

    def _checked(self, lit: LitFile) -> Found:
        """Raises Inconclusive unless it fails as the script does, and passes where that does."""
        bad = self.cells.of(lit, self.cells.bad)
        good = self.cells.good and self.cells.of(lit, self.cells.good)
        judge = judge_for(judging=bad.repro.judging)
        if self.cells.is_measured:  # the good build goes first, so that a slow run can be stopped early
            passing = take_baseline(judge, lambda: self._measure(good)) if good else None
            if passing and judge.criterion.relative:
                judge = judge.with_baseline(passing)
            failure = conclusive(decided_run(self.runs, bad, judge))
        elif good:
            failure, passing = map_parallel(self._measure, [bad, good], 2)
        else:
            failure, passing = self._measure(bad), None
        if not (judge.shows_bug(failure) and self._is_like_the_scripts(failure)):
            raise Inconclusive(f"alone, its call gives {failure.description} on {bad.build.version}")
        if passing and not SameBug(judge.with_bad_end([failure]), (failure,), passing).is_good_end(passing):
            raise Inconclusive(f"alone, its call gives {passing.description} on {passing.version} too")
        return Found(lit, failure, passing)

    def _measure(self, cell: Cell) -> Record:
        return conclusive(pool(self.runs.measure(cell, Repeat())))

    def _is_like_the_scripts(self, alone: Record) -> bool:
        """A script words an error in its own way. With no good build to tell, it must quote the tool's words."""
        script = self.failure
        if self.cells.is_measured:
            return True
        if script.outcome in CRASHES_AND_HANGS:
            return (alone.outcome, alone.verdict.signal) == (script.outcome, script.verdict.signal)
        if self.cells.good or self.workaround:
            return True
        words = (alone.verdict.signature or "").removeprefix("error: ")
        lines = f"{script.evidence.stderr}\n{script.evidence.stdout}".splitlines()
        return any(words in normalize(line, limit=len(line)) for line in lines)

    def _as_text(self, ir: bytes) -> str:
        """Bytecode is printed by the build that wrote it."""
        if not ir.startswith(BYTECODE):
            return ir.rstrip(b"\0").decode(errors="surrogateescape")
        script = self.cells.bad
        with scratch_folder() as folder, suppress(FileNotFoundError):
            printed = folder / "printed.mlir"
            command = (opt_tool(script.family, script.repro) or "", "--mlir-print-debuginfo", "%s", "-o", str(printed))
            repro = Repro("print", "module.mlirbc", ir.decode(errors="surrogateescape"), "", command=command)
            self.runs.run_for_files(replace(script, repro=replace(repro, issue=script.repro.issue)), folder)
            return printed.read_text(errors="surrogateescape")
        raise Inconclusive("its bytecode could not be printed as text")


def _contents(files: dict[str, Path]) -> dict[str, bytes]:
    return {path: file.read_bytes() for path, file in files.items()}


def _value(value: str | Buffer) -> Tensor | str:
    if isinstance(value, str):
        return value
    try:
        return Tensor.of_bytes(value.file.read_bytes(), value.shape, element_named(value.element))
    except (KeyError, ValueError):
        raise Inconclusive(f"a tensor of {value.element} cannot be written for the runner") from None
