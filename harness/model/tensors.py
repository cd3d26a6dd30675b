"""The arguments and results of a compiled function, and how a runner's flags write them.

That is `2x2xf32=1 2 3 4`, `2x2xf32=1` for all alike, `2x2xf32=@raw.bin`, `@array.npy`, or a bare number for a scalar.
"""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
# NumPy has no bf16. Every such number is an f32 whose lower half is zero, and is held as one.
DTYPES = {"f16": "<f2", "f32": "<f4", "f64": "<f8", "i1": "|b1", "i8": "|i1", "ui8": "|u1"}
DTYPES |= {f"{name}{8 * size}": f"<{code}{size}" for name, code in (("i", "i"), ("ui", "u")) for size in (2, 4, 8)}
DTYPES |= {"bf16": "<f4"}
LONGEST_LITERAL, MOST_ELEMENTS = 256, 2**28
_SHAPED = re.compile(r"\s*((?:\d+x)*)([a-z]+\d+)\s*(?:=(.*))?", re.DOTALL)


def element_named(name: str) -> str:
    """Runners make no difference between si32 and i32."""
    return name.removeprefix("s")


@dataclass(frozen=True, eq=False)
class Tensor:
    """Numbers whose type MLIR calls `element`. One that `is_scalar` is passed as a bare number, and not in a buffer."""

    array: Array
    element: str
    is_scalar: bool = False

    @classmethod
    def of(cls, array: Array) -> Tensor:
        """Raises ValueError for a type of element that is not known here."""
        code = array.dtype.newbyteorder("<").str
        element = next((name for name, known in DTYPES.items() if known == code), None)
        if element is None:
            raise ValueError(f"its elements are {array.dtype}")
        return cls(array.astype(code, copy=False), element)

    @classmethod
    def of_bytes(cls, content: bytes, shape: tuple[int, ...], element: str) -> Tensor:
        """Raises ValueError unless there are just as many as the shape needs."""
        if element == "bf16":
            array = (np.frombuffer(content, "<u2").astype("<u4") << 16).view("<f4")
        else:
            array = np.frombuffer(content, DTYPES[element])
        return cls(array.reshape(shape), element)

    @property
    def is_float(self) -> bool:
        return "f" in self.element

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.array).all())

    @property
    def is_whole(self) -> bool:
        """Whether it has only whole numbers, and such small ones that no type of float rounds them."""
        return bool(((self.array == np.round(self.array)) & (np.abs(self.array) <= 256)).all())

    @property
    def is_splat(self) -> bool:
        """Whether all its elements are alike, to the bit."""
        content = self.array.tobytes()
        return bool(content) and content == content[: self.array.itemsize] * self.array.size

    @property
    def content(self) -> bytes:
        if self.element == "bf16":
            return self.array.ravel().view("<u2")[1::2].tobytes()
        return self.array.tobytes()

    def with_values(self, values: ArrayLike) -> Tensor:
        """Other numbers of the same type."""
        return Tensor(np.asarray(values).astype(DTYPES[self.element]), self.element, self.is_scalar)

    def written(self, name: str, folder: str = "") -> tuple[str, dict[str, bytes]]:
        """As a flag's value, and the file that it then needs in `folder`, if it is too long for a literal."""
        if self.is_scalar:
            return str(self.array[()]), {}
        kind = "x".join([*map(str, self.array.shape), self.element])
        if self.is_splat:
            return f"{kind}={self._number(self.array.flat[0])}", {}
        if self.array.size <= LONGEST_LITERAL:
            return f"{kind}={' '.join(map(self._number, self.array.flat))}", {}
        return f"{kind}=@{folder}{name}.bin", {f"{name}.bin": self.content}

    def _number(self, number: np.generic) -> str:
        """The shortest text that is read back as the same number."""
        if self.element == "i1":
            return "01" if number else "00"  # to a runner it is a byte, in hexadecimal
        if self.element == "f16":
            number = np.float32(number)  # it is read as an f32 first, and some runners then cut it short
        return str(number).removesuffix(".0")


def read_tensor(text: str, files: Mapping[str, bytes], scalar: str | None = None) -> Tensor:
    """`scalar` is the type of a bare number. Raises ValueError with the reason."""
    if text.startswith("@") and text.endswith(".npy"):
        return read_npy(_content(text, files))
    shaped = _SHAPED.fullmatch(text)
    if scalar in DTYPES:
        number = shaped[3] or "0" if shaped else text
        return Tensor(_numbers([number], scalar).reshape(()), scalar, is_scalar=True)
    if not shaped or element_named(shaped[2]) not in DTYPES:
        raise ValueError("it is no tensor of whole or floating-point numbers")
    shape, element = tuple(map(int, shaped[1].split("x")[:-1])), element_named(shaped[2])
    if prod(shape) > MOST_ELEMENTS:
        raise ValueError("it is too large")
    data = (shaped[3] or "").strip()
    if data.startswith("@"):
        return Tensor.of_bytes(_content(data, files), shape, element)
    numbers = _numbers(re.findall(r"[^\s,\[\]]+", data) or ["0"], element)
    return Tensor(np.full(shape, numbers[0]) if numbers.size == 1 else numbers.reshape(shape), element)


def read_npy(content: bytes) -> Tensor:
    """Raises ValueError for anything but one whole array of numbers."""
    try:
        return Tensor.of(np.lib.format.read_array(io.BytesIO(content), allow_pickle=False))
    except (MemoryError, SyntaxError) as error:
        raise ValueError("its header is broken") from error


def _content(text: str, files: Mapping[str, bytes]) -> bytes:
    name = posixpath.normpath(text.removeprefix("@"))
    if name not in files:
        raise ValueError(f"{name} is no file of the repro")
    return files[name]


def _numbers(words: list[str], element: str) -> Array:
    if "f" not in element:  # a whole number that does not fit wraps around, as 200 does in an i8
        return np.array([int(word) % 2**64 for word in words], np.uint64).astype(DTYPES[element])
    with np.errstate(over="ignore"):
        numbers = np.array([float(word) for word in words]).astype(DTYPES[element])
    if element == "bf16":
        numbers = ((numbers.view("<u4") + 0x8000) & 0xFFFF0000).view("<f4")
    return numbers
