"""The numbers in `dense<...>` and `dense_resource<...>` attributes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from harness.model.tensors import LONGEST_LITERAL, Array, Tensor, read_tensor
from harness.reduce.mlir.edits import Site
from harness.reduce.mlir.generic import Module, Op
from harness.reduce.mlir.types import number_type

_DENSE = re.compile(r"dense(?P<resource>_resource)?<(?P<data>[^<>]*)> : (?P<type>tensor<[\w?]+>)")
ALIGNMENT_DIGITS = 8  # of the hexadecimal ones that a resource starts with


def is_data(attribute: str) -> bool:
    return attribute.startswith(("dense<", "dense_resource<"))


def is_splat(attribute: str) -> bool:
    return attribute.startswith("dense<") and not attribute.startswith(("dense<[", 'dense<"'))


def read_constant(attribute: str, module: Module) -> Tensor | None:
    """None if it is no tensor of a known type, or a resource whose data was left out."""
    found = _DENSE.fullmatch(attribute)
    kind = number_type(found["type"]) if found else None
    if not found or not kind or kind.static_shape is None:
        return None
    data = found["data"]
    try:
        if found["resource"]:
            blob = _blob(data, module.after)
            content = bytes.fromhex(blob["digits"] if blob else "")
            return Tensor.of_bytes(content, kind.static_shape, kind.element)
        if data.startswith('"0x'):
            return Tensor.of_bytes(bytes.fromhex(data[3:-1]), kind.static_shape, kind.element)
        sizes = "".join(f"{size}x" for size in kind.static_shape)
        return read_tensor(f"{sizes}{kind.element}={data.replace('true', '1').replace('false', '0')}", {})
    except ValueError:  # such as a float in hexadecimal, or bits that are packed
        return None


def _blob(name: str, resources: str) -> re.Match[str] | None:
    return re.search(rf'(?<![\w.]){re.escape(name)}: "0x\w{{{ALIGNMENT_DIGITS}}}(?P<digits>\w*)"', resources)


def as_literal(attribute: str, tensor: Tensor) -> str:
    """The attribute with these numbers written out. Its type stays."""
    kind = attribute.rpartition(" : ")[2]
    if not tensor.is_finite or (tensor.array.size > LONGEST_LITERAL and tensor.element != "i1"):
        return f'dense<"0x{tensor.content.hex().upper()}"> : {kind}'
    numbers = tensor.array.flat[0] if tensor.is_splat else tensor.array
    return f"dense<{_nested(numbers)}> : {kind}"


def _nested(numbers: Array | np.generic) -> str:
    if numbers.ndim:
        return f"[{', '.join(map(_nested, np.asarray(numbers)))}]"
    return re.sub(r"^(-?\d+)e", r"\1.0e", str(numbers).lower())  # MLIR's floats must have a point


def with_data(attribute: str, tensor: Tensor, module: Module) -> tuple[str, Module]:
    """The attribute and the module with other numbers in the same form, so that a resource is still one."""
    found = _DENSE.fullmatch(attribute)
    blob = _blob(found["data"], module.after) if found and found["resource"] else None
    if not blob:
        return as_literal(attribute, tensor), module
    start, end = blob.span("digits")
    return attribute, replace(module, after=module.after[:start] + tensor.content.hex().upper() + module.after[end:])


def counting(tensor: Tensor, start: int = 1) -> Tensor:
    """1, 2, 3 and so on in its shape, which shows where each element ends up. A long one gets all ones."""
    if tensor.array.size > LONGEST_LITERAL:
        return tensor.with_values(np.ones(tensor.array.shape))
    numbers = np.arange(start, start + tensor.array.size).reshape(tensor.array.shape)
    return tensor.with_values(numbers % 2 if tensor.element == "i1" else numbers)


def rounded(tensor: Tensor) -> Tensor:
    """Floats to two digits, and to whole numbers from 10 on. None becomes zero."""
    if not tensor.is_float or tensor.array.size > LONGEST_LITERAL or tensor.element == "bf16":
        return tensor
    numbers = [
        round(number) if 10 < abs(number) < 1e4 else float(f"{number:.2g}") for number in tensor.array.ravel().tolist()
    ]
    with np.errstate(over="ignore"):
        return tensor.with_values(np.reshape(numbers, tensor.array.shape))


def small_literals(module: Module, top: Op, simpler: Callable[[Tensor], Tensor] = counting) -> Iterator[Site]:
    """Simpler numbers, written out, in place of a constant's. `top` is the module's, or a copy of that."""
    for op in top.walk():
        for name, text in op.settings.items():
            tensor = None if op.operands or is_splat(text) else read_constant(text, module)
            if tensor is None or tensor.array.size > LONGEST_LITERAL:
                continue
            literal = as_literal(text, simpler(tensor))
            if not text.startswith("dense<[") or len(literal) < len(as_literal(text, tensor)):
                yield f"{op.number} {name}", partial(op.set, name, literal)
