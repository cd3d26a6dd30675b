"""The types that stand for numbers: tensors, whether builtin or torch's, and scalars. All others stay opaque."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

from harness.model.tensors import DTYPES, Tensor, element_named

Shape = tuple[int | None, ...]  # None for a size that is not known until it runs
_TENSOR = re.compile(r"tensor<((?:[\d?]+x)*)(\w+)>|!torch\.vtensor<\[([\d?,]*)\],(\w+)>")
_SIZES = re.compile(r"(?<=tensor<)(?:[\d?]+x)+|(?<=tensor<\[)[\d?,]+|(?<=memref<)(?:[\d?]+x)+")
SCALARS = ("i32", "i64", "f32", "f64")


@dataclass(frozen=True)
class NumberType:
    """A type whose values a runner can pass to a function, and take from one."""

    shape: Shape
    element: str
    is_scalar: bool = False

    @property
    def static_shape(self) -> tuple[int, ...] | None:
        known = tuple(size for size in self.shape if size is not None)
        return known if len(known) == len(self.shape) else None

    def fits(self, tensor: Tensor) -> bool:
        sizes = tensor.array.shape
        return len(sizes) == len(self.shape) and all(
            own in (None, size) for own, size in zip(self.shape, sizes, strict=True)
        )


def number_type(text: str) -> NumberType | None:
    if text in SCALARS:
        return NumberType((), text, is_scalar=True)
    found = _TENSOR.fullmatch(text)
    if not found or element_named(found[2] or found[4]) not in DTYPES:
        return None
    kind = NumberType(shape_of(text), element_named(found[2] or found[4]))
    # An .npy file cannot hold a bf16, and a raw one does not say its shape.
    return None if kind.element == "bf16" and kind.static_shape is None else kind


def shape_of(text: str) -> Shape:
    found = _SIZES.search(text)
    return tuple(int(size) if size != "?" else None for size in re.findall(r"\d+|\?", found[0] if found else ""))


def elements_in(shape: Shape, unknown_size: int = 1) -> int:
    return prod(unknown_size if size is None else size for size in shape)


def resized(text: str, sizes: Mapping[int, int]) -> str:
    """With other sizes in every tensor type that the text has."""

    def size(found: re.Match[str]) -> str:
        return str(sizes.get(int(found[0]), found[0]))

    return _SIZES.sub(lambda shape: re.sub(r"\d+", size, shape[0]), text)
