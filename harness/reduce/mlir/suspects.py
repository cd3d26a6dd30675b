"""Has a program return the values on its way, and tells from them where its results start to go wrong."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from harness.judge import rounding
from harness.model.tensors import Tensor
from harness.reduce.mlir import constants, graph
from harness.reduce.mlir.generic import Op, Value
from harness.reduce.mlir.mending import makers_of, retype
from harness.reduce.mlir.program import Program
from harness.reduce.mlir.types import elements_in, number_type, shape_of

# What one run may return. A size that is left open is taken to be the largest that an input has.
MOST_VALUES, MOST_ELEMENTS = 100, 16_000_000
# An error that grows in one operation by less than the JUMP may be rounding that adds up.
# One that is not GROSS may be just another approximation of a function. Both are factors.
JUMP, GROSS = 30, 100


def read_constants(program: Program) -> None:
    """No run is needed for a value that is written out."""
    for op in program.ops:
        texts = [text for text in op.settings.values() if constants.is_data(text)]
        if len(texts) == len(op.results) == 1 and not op.operands and not constants.is_splat(texts[0]):
            tensor, kind = constants.read_constant(texts[0], program.module), number_type(op.results[0].type)
            if tensor and kind and kind.fits(tensor) and kind.element == tensor.element != "f64":
                op.results[0].data = tensor


def to_expose(program: Program, most: int, *, of_steps: bool) -> list[Value]:
    """The unknown values of its steps, or else of the weights that it loads. If not all fit, they are evenly spread."""
    open_size = max((size for tensor in program.inputs for size in tensor.array.shape), default=1)
    makers = program.steps if of_steps else [op for op in program.ops if "load" in op.name]
    unknown = [value for op in makers for value in op.results if value.data is None and number_type(value.type)]

    def fits(values: list[Value]) -> bool:
        elements = sum(elements_in(shape_of(value.type), open_size) for value in values)
        return len(values) <= most and elements <= MOST_ELEMENTS

    choices = (unknown[gap // 2 :: gap] for gap in range(1, len(unknown) + 1))
    return next(filter(fits, choices), [])


def exposing(program: Program, values: Sequence[Value]) -> Program:
    """It returns these after its own results."""
    copies: dict[Value, Value] = {}
    exposed = Program(program.module.copy(copies), program.name, program.call)
    exposed.results.extend(copies[value] for value in values)
    retype(exposed.function)
    return exposed


def suspects(program: Program, values: Sequence[Value], wrong: Sequence[Tensor]) -> list[Op]:
    """The steps at which an error is new or jumps, in order, but those with a gross one first.

    `wrong` is what the bad build has for each of the exposed `values`.
    """
    through, pairs = program.float_types, zip(values, wrong, strict=True)
    errors = {value: rounding.error(tensor, value.data, through) for value, tensor in pairs if value.data}
    carried: dict[Value, float] = {}
    found: list[tuple[Op, float]] = []
    for op in program.ops:
        before = max((carried.get(value, 0) for value in graph.captured(op)), default=0)
        after = max((errors.get(value, 0) for value in op.results), default=0)
        carried |= {value: errors.get(value, before) for value in op.results}
        is_new = after > 1 and (before <= 1 or (before < inf and after > JUMP * before))
        if is_new and graph.is_step(op):
            found.append((op, after))
    return [op for op, error in sorted(found, key=lambda pair: pair[1] < GROSS)]


def leading_to(program: Program, last: Op, depth: int) -> set[int]:
    """The numbers of a step and of those before it, up to `depth` steps back."""
    makers = makers_of(program.ops)
    reached, edge = {last}, {last}
    for _ in range(depth):
        edge = {makers[value] for op in edge for value in graph.captured(op) if value in makers} - reached
        reached |= edge
    return {op.number for op in reached}
