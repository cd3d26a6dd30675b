"""Makes tensors smaller without knowing any dialect: one size gives way to another wherever it stands.

Sizes that follow from others, as after a reshape or a concatenation, are worked out again. Whether the result makes
sense is for the build's verifier and for the runs to say.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, prod

import numpy as np

from harness.model.tensors import Tensor
from harness.reduce.mlir import constants
from harness.reduce.mlir.generic import Module, Op, Value
from harness.reduce.mlir.types import Shape, elements_in, resized, shape_of

# An element of some tensor: for each of its axes, the size and the index.
Focus = Sequence[tuple[int, int]]
SMALL_ENOUGH = 4  # elements
_NUMBER = re.compile(r"(?<![\w.-])\d+(?![\w.])")
_WHOLE_NUMBERS = re.compile(r"array<i\d+: .*>|\[[\d, -]*\]|dense<[][\d, -]*> : tensor<\w*(?:i64|i32|index)>|\d+ : \w+")
# The names of attributes whose numbers are no sizes.
_NO_SIZES = re.compile(r"dim|ax[ie]s|perm|segment|stride|dilat|pad|predicate|version", re.IGNORECASE)


@dataclass(frozen=True)
class Resizing:
    """The new `sizes` in types, by the old ones, and the new `numbers` in attributes."""

    sizes: Mapping[int, int]
    numbers: Mapping[int, int] = field(default_factory=dict)


def _values(top: Op) -> Iterator[Value]:
    for op in top.walk():
        yield from op.results
        for block in op.blocks:
            yield from block.arguments


def _shapes(top: Op) -> list[Shape]:
    """An input's data has sizes that its type may leave open."""
    return [value.data.array.shape if value.data else shape_of(value.type) for value in _values(top)]


def elements(top: Op) -> int:
    return sum(map(elements_in, _shapes(top)))


def resizings(top: Op) -> Iterator[tuple[str, list[Resizing]]]:
    """Each plan by a name, the boldest first, with the ways to carry it out, the likeliest first."""
    shapes = _shapes(top)
    if all(elements_in(shape) <= SMALL_ENOUGH for shape in shapes):
        return
    sizes = sorted({size for shape in shapes for size in shape if size and size > 1}, reverse=True)
    plans = {f"all to {target}": {size: target for size in sizes if size > target} for target in (1, 2)}
    for name, plan in plans.items():
        yield name, _ways(top, plan)
    # Offsets and limits keep their proportions.
    numbers = {int(text) for op in top.walk() for _, value in _numeric(op) for text in _NUMBER.findall(value)}
    for divisor in (each for each in (16, 4, 2) if each < sizes[0]):
        plan = {size: ceil(size / divisor) for size in sizes}
        scaled = {number: ceil(number / divisor) for number in numbers}
        yield f"all by {divisor}", [*_ways(top, plan), Resizing(plan, scaled)]
    for size in sizes:
        for target in dict.fromkeys([1, 2, size // 2]):
            if target < size:
                yield f"{size} to {target}", _ways(top, {size: target}, with_margins=True)


def _ways(top: Op, plan: Mapping[int, int], *, with_margins: bool = False) -> list[Resizing]:
    sizes = dict(plan)
    rules = [rule for op in top.walk() for rule in _rules(op, with_margins=with_margins)]
    for _ in rules:  # as often as the longest chain of them can be
        for size, parts, combine in rules:
            sizes[size] = min(size, combine([sizes.get(part, part) for part in parts]))
    plans = [{old: new for old, new in each.items() if 0 < new < old} for each in (sizes, plan)]
    return [Resizing(each, numbers) for each in plans if each for numbers in (each, {})]


Rule = tuple[int, list[int], Callable[[Sequence[int]], int]]


def _rules(op: Op, *, with_margins: bool) -> Iterator[Rule]:
    """Each size that this operation makes of others, those others, and how."""
    shapes = [[size or 1 for size in shape_of(value.type)] for value in op.operands if shape_of(value.type)]
    result = [size or 1 for size in shape_of(op.results[0].type)] if op.results else []
    if not (shapes and result):
        return
    first = shapes[0]
    if prod(first) == prod(result) and sorted(first) != sorted(result):
        for wide, narrow in ((first, result), (result, first)):
            yield from _products(wide, narrow)
    elif all(len(shape) == len(result) for shape in shapes):
        for axis, size in enumerate(result):
            parts = [shape[axis] for shape in shapes]
            if len(parts) > 1 and sum(parts) == size:
                yield size, parts, sum
            elif with_margins and 1 < size < first[axis]:  # as of a slice, or a convolution with no padding
                yield first[axis], [size], lambda new, margin=first[axis] - size: new[0] + margin  # type: ignore[misc]


def _products(wide: list[int], narrow: list[int]) -> Iterator[Rule]:
    """The sizes of `wide` that are each the product of a run of `narrow`'s."""
    rest = [size for size in narrow if size > 1]
    for size in wide:
        parts: list[int] = []
        while rest and prod(parts) < size:
            parts.append(rest.pop(0))
        if prod(parts) != size:
            return
        if len(parts) > 1:
            yield size, parts, prod


def _numeric(op: Op) -> Iterator[tuple[str, str]]:
    """The attributes that may repeat a size, as a slice's limits do. A constant's data is not among them."""
    for name, text in op.settings.items():
        is_own_data = constants.is_data(text) and not op.operands and not _holds_a_shape(op)
        if _WHOLE_NUMBERS.fullmatch(text) and not _NO_SIZES.search(name) and not is_own_data:
            yield name, text


def _holds_a_shape(op: Op) -> bool:
    return bool(op.results) and ("shape" in op.results[0].type or "xindex>" in op.results[0].type)


def resize(module: Module, resizing: Resizing, focus: Focus = ()) -> Module | None:
    """Data is cropped so that it keeps the `focus`. None if there is a constant that cannot be cropped."""
    original, module = module, module.copy()
    highest_rank = max(len(shape) for shape in _shapes(module.top))
    for op in module.top.walk():
        # A lone number that is small may just as well be an axis.
        numbers = {old: new for old, new in resizing.numbers.items() if op.operands or old > highest_rank}
        changed = {name: _renumbered(text, numbers) for name, text in _numeric(op)}
        for name, text in op.settings.items():
            if name in changed or resized(text, resizing.sizes) == text or (op.operands and constants.is_data(text)):
                continue
            changed[name] = resized(text, resizing.sizes)
            if constants.is_data(text) and not constants.is_splat(text) and "__elided__" not in text:
                tensor = constants.read_constant(text, original)
                if tensor is None:
                    return None
                changed[name], module = constants.with_data(changed[name], _cropped(tensor, resizing, focus), module)
        for name, text in changed.items():
            op.set(name, text)
    for value in _values(module.top):
        value.type = resized(value.type, resizing.sizes)
        value.data = value.data and _cropped(value.data, resizing, focus)
    return module


def _renumbered(attribute: str, numbers: Mapping[int, int]) -> str:
    return _NUMBER.sub(lambda found: str(numbers.get(int(found[0]), found[0])), attribute)


def _cropped(tensor: Tensor, resizing: Resizing, focus: Focus) -> Tensor:
    windows = []
    for axis, size in enumerate(tensor.array.shape, start=len(focus) - tensor.array.ndim):
        aligned = [focus[axis]] if axis >= 0 else []  # from the right, as in broadcasting
        index = next((index for length, index in (*aligned, *focus) if length == size), 0)
        new_size = resizing.sizes.get(size, size)
        start = min(index, size - new_size)
        windows.append(slice(start, start + new_size))
    return replace(tensor, array=np.array(tensor.array[tuple(windows)]))
