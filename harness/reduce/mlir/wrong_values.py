"""The order of the edits of a program whose results are wrong.

`cut_down` leaves the steps that the bug needs, each fed the very values that it had in the whole. It changes nothing
that they compute, so what it leaves names the operation. `shrink` then changes their shapes and their numbers too.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from harness.judge import rounding
from harness.model.tensors import Tensor
from harness.reduce.choosing import FEW_NEEDED, LIKELY_SAFE, Chooser, named
from harness.reduce.language import Printer
from harness.reduce.mlir import constants, edits, graph, shapes, suspects
from harness.reduce.mlir.generic import Module, Op, Value
from harness.reduce.mlir.mending import functions
from harness.reduce.mlir.program import Program, ProgramCandidate, candidate_for
from harness.reduce.mlir.schedule import Finder, edited, printed, shrink_shapes
from harness.reduce.mlir.types import number_type
from harness.reduce.problem import Problem, Taken

MOST_SUSPECTS, FEW_VALUES = 3, 8


@dataclass(frozen=True)
class Results:
    """What a program returns on each build. A `right` result is None if two runs on the good build differ in it."""

    wrong: Sequence[Tensor] | None
    right: Sequence[Tensor | None] | None


class Builds(Protocol):
    """Runs programs on the bad build and on the good one."""

    def results(self, candidate: ProgramCandidate) -> Results:
        """Those of a candidate that has shown the bug are remembered."""


def candidates_for(
    printer: Printer, programs: Iterable[Program], characters: int = 0
) -> Iterator[ProgramCandidate | None]:
    """None for one that cannot run, or does not verify."""

    def generic_form(program: Program) -> str:
        return str(program.module) if program.can_run else ""

    for program, ir in printed(printer, programs, generic_form, characters):
        yield candidate_for(program, ir) if program.can_run and ir else None


class ProgramPasses:
    """Edits the program of a problem's current candidate."""

    def __init__(self, problem: Problem, printer: Printer, builds: Builds) -> None:
        self._problem, self._printer, self._builds = problem, printer, builds

    @property
    def candidate(self) -> ProgramCandidate:
        assert isinstance(self._problem.current, ProgramCandidate)
        return self._problem.current

    @property
    def program(self) -> Program:
        return self.candidate.program

    def cut_down(self, hint: Collection[int] = ()) -> None:
        """`hint` are the numbers of the steps that an earlier try had come down to."""
        while len(self.program.steps) > 1:
            before = len(self.program.steps)
            likely = self._learn_values()
            is_all_known = all(value.data for op in self.program.steps for value in op.results)
            choices = [{op.number} for op in likely[:MOST_SUSPECTS]]
            choices += [suspects.leading_to(self.program, op, depth) for op in likely[:1] for depth in (2, before)]
            for numbers in filter(None, [hint, *choices]):
                if self._take(self.program.keeping(numbers)):
                    break
            if not is_all_known and len(self.program.steps) < before:
                continue  # there is now room to expose more of what is left
            self._choose(FEW_NEEDED, _steps, _without_steps)
            if is_all_known or len(self.program.steps) == before:
                return

    def shrink(self) -> None:
        """Of a program that has been cut down."""
        self._learn_values(of_steps=False)
        self._choose(LIKELY_SAFE, _weights, _with_weights_fed)
        while graph.takes_any_sizes(self.program.module.top):
            if not shrink_shapes(self._printer, self.program.module, self._take_module, self._focus()):
                break
        if graph.takes_any_numbers(self.program.module.top):
            self._edit(edits.bypasses, FEW_NEEDED, sweeping=True)
            self._edit(edits.data, LIKELY_SAFE)
            self._simplify(constants.counting)
        self._simplify(constants.rounded)
        self._edit(_attributes, LIKELY_SAFE)
        self._learn_results()
        self._choose(1.0, _flags, _without_flags)

    def _learn_values(self, *, of_steps: bool = True) -> list[Op]:
        """Gives the program's values their data, as far as one run can. Returns the steps that are then suspect."""
        program = self.program
        self._learn_results()
        suspects.read_constants(program)
        for most in (suspects.MOST_VALUES, FEW_VALUES):  # the good build may be unable to return some of them
            values = suspects.to_expose(program, most, of_steps=of_steps)
            if not values:
                break
            (candidate,) = candidates_for(self._printer, [suspects.exposing(program, values)])
            seen = self._builds.results(candidate) if candidate else Results(None, None)
            if seen.right and _are_unchanged(program, seen.right):
                for value, tensor in zip(values, seen.right[len(program.results) :], strict=True):
                    value.data = tensor and _as_declared(tensor, value)
                return suspects.suspects(program, [*program.results, *values], seen.wrong) if seen.wrong else []
            if len(values) <= FEW_VALUES:
                break
        return []

    def _learn_results(self) -> None:
        """With them known, a candidate that computes the same needs the good build only if the bad one differs."""
        for value, tensor in zip(self.program.results, self._builds.results(self.candidate).right or (), strict=True):
            value.data = value.data or tensor

    def _focus(self) -> shapes.Focus:
        """The element that is furthest off."""
        results = self._builds.results(self.candidate)
        for wrong, right in zip(results.wrong or (), results.right or (), strict=True):
            if right and wrong.array.shape == right.array.shape and rounding.differs(wrong, right):
                index = np.unravel_index(rounding.errors(wrong, right).argmax(), right.array.shape)
                return list(zip(right.array.shape, map(int, index), strict=True))
        return ()

    def _simplify(self, simpler: Callable[[Tensor], Tensor]) -> None:
        self._edit(partial(_simpler_inputs, self.program.name, simpler), LIKELY_SAFE)
        self._edit(partial(constants.small_literals, self.program.module, simpler=simpler), LIKELY_SAFE)

    def _edit(self, find: Finder, needed: float, *, sweeping: bool = False) -> None:
        """One of the edits that any IR gets."""

        def edit(program: Program, chosen: list[str]) -> Program:
            return program.with_module(edited(program.module, find, sweeping, chosen))

        self._choose(needed, lambda program: named(find(program.module.top)), edit)

    def _choose(
        self, needed: float, sites: Callable[[Program], Iterable[str]], edit: Callable[[Program, list[str]], Program]
    ) -> None:
        chooser = Chooser(needed)
        while chooser.step(list(sites(self.program)), partial(edit, self.program), self._first):
            pass

    def _first(self, programs: Iterable[Program]) -> Taken | None:
        return self._problem.first(candidates_for(self._printer, programs, len(self.candidate.ir)))

    def _take(self, program: Program) -> bool:
        return self._first([program]) is not None

    def _take_module(self, module: Module) -> bool:
        return self._take(self.program.with_module(module))


def _are_unchanged(program: Program, returned: Sequence[Tensor | None]) -> bool:
    """Whether its own results, which come first, are still right now that it returns more."""
    pairs = zip(returned, program.results, strict=False)
    return all(
        now and value.data and not rounding.differs(now, value.data, program.float_types) for now, value in pairs
    )


def _as_declared(tensor: Tensor, value: Value) -> Tensor:
    """A compiler may drop the sign from a type, so that the byte 200 comes back as -56."""
    kind = number_type(value.type)
    if kind and kind.element == f"u{tensor.element}":
        return Tensor.of_bytes(tensor.content, tensor.array.shape, kind.element)
    return tensor


def _steps(program: Program) -> list[str]:
    """From the end."""
    return [str(op.number) for op in reversed(program.steps)]


def _without_steps(program: Program, chosen: list[str]) -> Program:
    return program.without(set(map(int, chosen)))


def _weights(program: Program) -> list[str]:
    constant = (op for op in program.ops if not graph.is_step(op))
    return [str(op.number) for op in constant if any(value.data and value.data.array.size > 1 for value in op.results)]


def _with_weights_fed(program: Program, chosen: list[str]) -> Program:
    return program.keeping({op.number for op in program.steps}, fed=set(map(int, chosen)))


def _simpler_inputs(name: str, simpler: Callable[[Tensor], Tensor], top: Op) -> Iterator[edits.Site]:
    def length(tensor: Tensor) -> int:
        text, files = tensor.written("")
        return len(text) + sum(map(len, files.values()))

    function = graph.function_named(top, name)
    for number, value in enumerate(function.blocks[0].arguments if function else ()):
        if value.data and length(simpler(value.data)) < length(value.data):
            yield str(number), partial(setattr, value, "data", simpler(value.data))


def _attributes(top: Op) -> Iterator[edits.Site]:
    """Older releases keep a function's name and type among them."""
    own = {f"{op.number} {name}" for op in functions(top) for name in ("sym_name", "function_type")}
    return (site for site in edits.attributes(top) if site[0] not in own)


def _flag_groups(flags: Sequence[str]) -> list[tuple[str, ...]]:
    """Each flag with the words after it, which are its value."""
    groups: list[tuple[str, ...]] = []
    for word in flags:
        if word.startswith("-") or not groups:
            groups.append(())
        groups[-1] += (word,)
    return groups


def _flags(program: Program) -> list[str]:
    steps = program.call.compiling, program.call.running
    return [" ".join(group) for step in steps for group in _flag_groups(step.flags)]


def _without_flags(program: Program, chosen: list[str]) -> Program:
    def kept(flags: Sequence[str]) -> list[str]:
        return [word for group in _flag_groups(flags) if " ".join(group) not in chosen for word in group]

    call = program.call
    return replace(program, call=call.with_flags(kept(call.compiling.flags), kept(call.running.flags)))
