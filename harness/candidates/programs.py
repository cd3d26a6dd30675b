"""From a repro that compiles IR and runs it to the programs that it has: the IR, the function, and its inputs."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from harness.candidates.runs import Runs
from harness.candidates.services import BuildPrinter
from harness.config.bundle import MAX_BYTES
from harness.judge.criteria import criterion_for
from harness.judge.sameness import is_own_check
from harness.model.errors import Inconclusive
from harness.model.judging import Judging
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.model.steps import PIPE, RunStep, Steps, read_steps
from harness.model.tensors import read_tensor
from harness.reduce.mlir import graph
from harness.reduce.mlir.generic import Module, parse
from harness.reduce.mlir.locations import line_in, without_locations
from harness.reduce.mlir.mending import symbol_of
from harness.reduce.mlir.program import Call, Program
from harness.reduce.mlir.types import number_type
from harness.runner.comparing import control_of
from harness.system.child import scratch_folder

MOST_CALLS = 8


@dataclass(frozen=True)
class Source:
    """A program, and the `file` that its lines are in. None if the repro makes that as it goes."""

    program: Program
    file: str | None


def calls_in(steps: Steps) -> list[RunStep]:
    """The steps that run what another has compiled."""
    return [step for step in steps.runs if step.compiled_by][:MOST_CALLS]


def may_have_wrong_values(cell: Cell, failure: Record) -> bool:
    """Whether its repro compiles IR and runs it, and the failure is no crash, no diagnostic and no time or size."""
    is_a_figure = bool(criterion_for(cell.repro.judging).scale.unit)
    return is_own_check(failure) and not is_a_figure and bool(calls_in(read_steps(cell.repro, cell.family)))


def sources_of(runs: Runs, printer: BuildPrinter, cell: Cell) -> Iterator[Source | Inconclusive]:
    """One for each call that the repro makes, or else why that is no program, as a clause."""
    steps = read_steps(cell.repro, cell.family)
    for step in calls_in(steps):
        try:
            yield _source(runs, printer, cell, steps, step)
        except Inconclusive as cause:
            yield cause


def control_call(cell: Cell) -> Call | None:
    """How its control compiles and runs, if that does both."""
    if not cell.repro.judging.control:
        return None
    control = control_of(cell.repro)
    found = calls_in(read_steps(control, cell.family))
    return _call(control, found[0]) if found else None


def _call(repro: Repro, step: RunStep) -> Call:
    compiling = step.compiled_by
    assert compiling
    for each in (compiling, step):
        if computed := each.command.computed.intersection([each.command.words[0], *each.flags]):
            raise Inconclusive(f"the word {min(computed)} of its commands is known only as the script runs")
    start, _, end = step.toolchain.tolerance.partition("{type}")
    limits = [flag for flag in step.flags if flag.startswith(start) and f"{end}=" in flag]
    # What is compiled goes to a file, wherever it went in the repro.
    compiling = replace(compiling, command=replace(compiling.command, writes=None))
    call = Call(compiling, step, {name: text for name, text in repro.files.items() if name != compiling.source})
    return call.with_flags(compiling.flags, [flag for flag in step.flags if flag not in limits])


def _source(runs: Runs, printer: BuildPrinter, cell: Cell, steps: Steps, step: RunStep) -> Source:
    call = _call(cell.repro, step)
    text, files = steps.text_of(call.compiling), cell.repro.contents
    name = None if text is None else call.compiling.source
    if text is None or not all(path in files for path in _input_files(step)):
        files = _made_by_earlier_steps(runs, cell, steps, step)
        text = files.get(call.compiling.source, b"").decode(errors="surrogateescape")

    module = _located(printer, text)
    function = graph.function_named(module.top, step.function)
    if function is None:
        raise Inconclusive(f"its IR has no function {step.function or 'that is the only one'} to call")
    if not graph.is_straight(function):
        raise Inconclusive(f"the function {symbol_of(function)} branches, so it cannot be cut at its values")
    program = Program(module, symbol_of(function), call)
    for value in (*program.arguments, *program.results):
        if not number_type(value.type):
            raise Inconclusive(f"values of the type {value.type} cannot be compared")
    if len(step.inputs) != len(program.arguments) or not program.results:
        raise Inconclusive(f"the function {program.name} has no results, or not one input for each argument")
    for value, written in zip(program.arguments, step.inputs, strict=True):
        try:
            value.data = read_tensor(written, files, scalar=value.type)
        except ValueError as cause:
            raise Inconclusive(f"the input {written[:60]} cannot be read: {cause}") from None
    return Source(program, name)


def _input_files(step: RunStep) -> list[str]:
    return [posixpath.normpath(text.partition("@")[2]) for text in step.inputs if "@" in text]


def _made_by_earlier_steps(runs: Runs, cell: Cell, steps: Steps, step: RunStep) -> dict[str, bytes]:
    """The IR and the input files, by the names that the steps use. They are copied just as those would read them."""
    compiling = step.compiled_by
    assert compiling
    names = [compiling.source, *_input_files(step)]
    with scratch_folder() as folder:

        def copying(number: int) -> str:
            name = names[number]
            word = name if name in compiling.command.computed or name == PIPE else shlex.quote(name)
            return f"head -c {MAX_BYTES} {word} >{shlex.quote(str(folder / str(number)))}"

        texts = {each.command: ":" for each in steps.runs}  # one that fails would end the script
        texts[compiling.command] = copying(0)
        texts[step.command] = f"{{ {'; '.join([':', *map(copying, range(1, len(names)))])}; }}"
        repro = steps.with_commands(texts)
        runs.run_for_files(replace(cell, repro=replace(repro, judging=Judging())), folder)
        copies = {name: folder / str(number) for number, name in enumerate(names)}
        return {name: path.read_bytes() for name, path in copies.items() if path.is_file() and not path.is_symlink()}


def _located(printer: BuildPrinter, text: str) -> Module:
    """Each operation has the location that the text gives it, and also the line that it is on."""
    bare, locations = without_locations(text)
    prints = printer.with_locations([bare, text] if locations else [bare])
    try:
        module, *as_written = (parse(each or "") for each in prints)
    except (ValueError, RecursionError):
        raise Inconclusive("neither build's bindings or opt tool can read its IR as text") from None
    for op, twin in zip(module.top.walk(), (as_written or [module])[0].top.walk(), strict=True):
        op.line, op.location = line_in(op.location), twin.location if as_written else ""
    return module
