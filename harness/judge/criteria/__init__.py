"""The ways to tell a bug in a run that exits 0. A new one is a file here, and a row of CRITERIA."""

from __future__ import annotations

from collections.abc import Callable

from harness.judge.criteria import agreement, figures, output, printed
from harness.judge.criteria.criterion import Criterion, NoCriterion
from harness.model.judging import Judging

__all__ = ["CRITERIA", "Criterion", "criterion_for"]

# Each makes its criterion from the user's options, or returns None if they do not ask for it.
CRITERIA: tuple[Callable[[Judging], Criterion | None], ...] = (
    figures.slower,
    figures.larger,
    output.same_output,
    printed.printed,
    agreement.agreeing,
)


def criterion_for(judging: Judging) -> Criterion:
    for make in CRITERIA:
        if criterion := make(judging):
            return criterion
    return NoCriterion()
