"""IR together with one call of one of its functions, and the lit file that says both."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from harness.model.lit import run_lines
from harness.model.steps import CompileStep, RunStep
from harness.model.tensors import Tensor
from harness.reduce.candidate import Candidate
from harness.reduce.mlir import graph, shapes
from harness.reduce.mlir.generic import Module, Op, Value

ENTRY = "model.mlir"


@dataclass(frozen=True)
class Call:
    """The step that compiles a program, the one that runs it, and the repro's other `files` that their flags name."""

    compiling: CompileStep
    running: RunStep
    files: dict[str, str]

    def with_flags(self, compiling: Sequence[str], running: Sequence[str]) -> Call:
        flags = " ".join([*compiling, *running])
        files = {name: text for name, text in self.files.items() if name in flags}
        return Call(replace(self.compiling, flags=tuple(compiling)), replace(self.running, flags=tuple(running)), files)

    def words(self, source: str, module: str, **fields: tuple[str, ...]) -> tuple[list[str], list[str]]:
        """Of both commands. `fields` are the inputs, and the expected values or the outputs."""
        compiling = replace(self.compiling, source=source, output=module)
        running = replace(self.running, module=module, inputs=(), expected=(), outputs=())
        return compiling.words, replace(running, **fields).words  # type: ignore[arg-type]


@dataclass(frozen=True)
class Program:
    """A module, the `name` of the function that is called, and how.

    Each of that function's arguments has its input as its `data`. Another value has data only if the good build was
    seen to compute just that from those inputs.
    """

    module: Module
    name: str
    call: Call

    @property
    def function(self) -> Op:
        function = graph.function_named(self.module.top, self.name)
        assert function
        return function

    @property
    def ops(self) -> list[Op]:
        return self.function.blocks[0].ops[:-1]

    @property
    def steps(self) -> list[Op]:
        return graph.steps_of(self.function)

    @property
    def arguments(self) -> list[Value]:
        return self.function.blocks[0].arguments

    @property
    def results(self) -> list[Value]:
        return self.function.blocks[0].ops[-1].operands

    @property
    def inputs(self) -> list[Tensor]:
        return [value.data for value in self.arguments if value.data]

    @property
    def known_results(self) -> list[Tensor] | None:
        known = [value.data for value in self.results if value.data]
        return known if len(known) == len(self.results) else None

    @property
    def can_run(self) -> bool:
        return bool(self.results) and len(self.inputs) == len(self.arguments)

    @property
    def float_types(self) -> set[str]:
        """All that its numbers pass through."""
        types = {value.type for op in self.module.top.walk() for value in (*op.operands, *op.results)}
        return set(re.findall(r"b?f(?:16|32|64)", " ".join(types)))

    def copy(self) -> Program:
        return replace(self, module=self.module.copy())

    def keeping(self, numbers: Collection[int], fed: Collection[int] = ()) -> Program:
        """With only the steps of these numbers, and with arguments in place of the constants that are `fed`."""
        program = self.copy()
        kept = {op for op in program.steps if op.number in numbers}
        graph.keep_only(program.module.top, program.function, kept, {op for op in program.ops if op.number in fed})
        return program

    def without(self, numbers: Collection[int]) -> Program:
        return self.keeping({op.number for op in self.steps if op.number not in numbers})

    def with_module(self, module: Module) -> Program:
        """Of a module that may compute something else, so that only the inputs are still known."""
        program = replace(self, module=module)
        for op in program.ops:
            for value in op.results:
                value.data = None
        return program


@dataclass(frozen=True)
class ProgramCandidate(Candidate):
    """A program's lit file, as yet with nothing expected. `ir` is the build's print of its module."""

    program: Program = None  # type: ignore[assignment]
    ir: str = ""

    @property
    def lines(self) -> int:
        return self.ir.count("\n")

    @property
    def size(self) -> tuple[int, ...]:
        """Operations count first, since taking one out makes the RUN lines longer."""
        top = self.program.module.top
        return len(list(top.walk())), shapes.elements(top), sum(map(len, self.files.values()))


def written(tensors: Sequence[Tensor], stem: str, folder: str = "") -> tuple[tuple[str, ...], dict[str, str]]:
    """The values of a runner's flags, and the files that they name."""
    pairs = [tensor.written(f"{stem}{number}", folder) for number, tensor in enumerate(tensors)]
    files = {name: data.decode(errors="surrogateescape") for _, own in pairs for name, data in own.items()}
    return tuple(text for text, _ in pairs), files


def candidate_for(program: Program, ir: str) -> ProgramCandidate:
    inputs, files = written(program.inputs, "input")
    text = run_lines(*program.call.words("%s", "%t", inputs=inputs)) + ir
    return ProgramCandidate(ENTRY, {ENTRY: text, **program.call.files, **files}, program=program, ir=ir)
