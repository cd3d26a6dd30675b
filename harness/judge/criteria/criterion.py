"""What a criterion provides. Only `rule` is required."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from difflib import unified_diff
from typing import ClassVar, Self

from harness.judge.ruling import Ruling
from harness.model.records import Record

DIFFERENCE_LINES = 24
DIFFERENCE_WIDTH = 200


@dataclass(frozen=True)
class Scale:
    """What a criterion's figures are measured against. One that has no figures has no `unit`."""

    unit: str = ""
    # The figure above which a run is bad, once that is known.
    limit: float | None = None
    # The seconds after which a run is so clearly bad that it need not go on.
    stop_after: float | None = None


class Criterion(ABC):
    """A way to tell a bad run from a good one by something other than how it ended."""

    judges_clean_runs: ClassVar[bool] = True
    # What tables call a run that it finds bad.
    word: ClassVar[str] = "wrong"
    # How many runs of a cell it must see before it answers.
    least_runs: ClassVar[int] = 1

    @abstractmethod
    def rule(self, record: Record) -> Ruling | None:
        """None for a run that it has nothing to say about. The judge then goes by how the run ended."""

    @property
    def pools(self) -> bool:
        """Whether it is given all the runs of a cell as one record."""
        return self.least_runs > 1

    @property
    def relative(self) -> bool:
        """Whether it needs a baseline: the runs of a good build to compare with."""
        return False

    def with_baseline(self, record: Record) -> Self:
        return self

    @property
    def scale(self) -> Scale:
        return Scale()

    def is_unlike(self, bad: Record, other: Record) -> bool:
        """Whether two runs that are both bad may be so for two reasons."""
        return False

    def difference(self, good: Record, bad: Record) -> str | None:
        """What to show the user of a good and a bad run: by default, how their output differs."""
        if good.evidence.stdout != bad.evidence.stdout:
            stream, before, after = "stdout", good.evidence.stdout, bad.evidence.stdout
        else:
            stream, before, after = "stderr", good.evidence.stderr, bad.evidence.stderr
        return difference_between(before, after, f"{stream}, good", f"{stream}, bad")


def difference_between(before: str, after: str, before_name: str, after_name: str) -> str | None:
    lines = list(unified_diff(before.splitlines(), after.splitlines(), before_name, after_name, n=1, lineterm=""))
    if len(lines) > DIFFERENCE_LINES:
        lines[DIFFERENCE_LINES:] = ["[... cut ...]"]
    return "\n".join(line[:DIFFERENCE_WIDTH] for line in lines) or None


@dataclass(frozen=True)
class NoCriterion(Criterion):
    """The criterion of a bug that is a failure. It leaves every run to the judge."""

    judges_clean_runs = False

    def rule(self, record: Record) -> None:
        return None

    def difference(self, good: Record, bad: Record) -> None:
        return None
