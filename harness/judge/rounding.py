"""Whether two tensors differ by more than rounding explains. Pure.

Two right programs may add in another order, or approximate a function in another way. What that does to an element
goes with the size of the numbers that made it, and not with its own size, which may be next to nothing. So an element
is measured against its own size plus that of a typical one in its tensor. Whole numbers must be equal.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import inf

import numpy as np

from harness.model.tensors import Array, Tensor

# The share of that size which rounding explains: some ten steps of the narrow types, and a thousand of f32.
SHARES = {"f64": 1e-9, "f32": 1e-4, "f16": 1e-2, "bf16": 5e-2}
LEAST_SIZE = 0.01  # for a tensor in which everything has cancelled out


def errors(bad: Tensor, good: Tensor, through: Collection[str] = ()) -> Array:
    """For each element, its error as a multiple of what rounding explains.

    `through` are the types that the numbers had on their way, of which the coarsest counts.
    """
    if bad.array.shape != good.array.shape or bad.is_float != good.is_float:
        return np.full(good.array.shape or (1,), inf)
    if not good.is_float:  # one build may call unsigned what the other does not
        return np.where(bad.array.astype(good.array.dtype) == good.array, 0.0, inf)
    wrong, right = bad.array.astype(np.float64), good.array.astype(np.float64)
    with np.errstate(all="ignore"):
        multiples = np.abs(wrong - right) / _explained(good, {bad.element, *through})
    are_alike = (wrong == right) | (np.isnan(wrong) & np.isnan(right))
    return np.where(are_alike, 0.0, np.nan_to_num(multiples, nan=inf, posinf=inf))


def error(bad: Tensor, good: Tensor, through: Collection[str] = ()) -> float:
    """The largest of `errors`. Above 1, rounding does not explain it."""
    if bad.array.shape != good.array.shape:
        return inf
    return float(errors(bad, good, through).max(initial=0))


def differs(bad: Tensor, good: Tensor, through: Collection[str] = ()) -> bool:
    return error(bad, good, through) > 1


def any_differs(bad: Sequence[Tensor], good: Sequence[Tensor], through: Collection[str] = ()) -> bool:
    return any(differs(one, other, through) for one, other in zip(bad, good, strict=True))


def threshold(bad: Tensor, good: Tensor, through: Collection[str] = ()) -> float:
    """A runner's absolute limit, of one digit. It allows for as much rounding as it can while `bad` still fails."""
    finite = np.isfinite(good.array)
    limit = float(_explained(good, through)[finite].max(initial=0))
    if bad.array.shape == good.array.shape and differs(bad, good, through):
        with np.errstate(all="ignore"):
            distances = np.abs(bad.array.astype(np.float64) - good.array)
        limit = min(limit, float(np.nan_to_num(distances, nan=0).max()) / 2) or limit
    return float(f"{limit:.0e}")


def _explained(good: Tensor, through: Collection[str]) -> Array:
    sizes = np.abs(good.array.astype(np.float64))
    ordinary = sizes[np.isfinite(sizes) & (sizes > 0)]
    # The lower quartile, since half of an attention mask is -1e30.
    typical = float(np.quantile(ordinary, 0.25, method="lower")) if ordinary.size else 0.0
    share = max(SHARES.get(element, 0) for element in (good.element, *through))
    return np.asarray(share * (sizes + typical + LEAST_SIZE))
