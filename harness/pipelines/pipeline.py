"""What the two kinds of pipeline provide."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from harness.model.steps import CompileStep, Steps
from harness.pipelines.tools import Tools

READING = "reading the input"  # the label of the first stop


@dataclass(frozen=True)
class Pass:
    """One run of a pass. `name` is its argument, and `options` are in braces, if they are known.

    Where it stands in the pipeline is either `nesting`, the operations from the module inwards, or else only the kind
    of `operation` that it ran on.
    """

    name: str
    options: str = ""
    nesting: tuple[str, ...] = ()
    operation: str = "builtin.module"

    def within(self, nesting: Sequence[str]) -> str:
        """As text for --pass-pipeline."""
        return "".join(f"{name}(" for name in nesting) + self.name + self.options + ")" * len(nesting)


@dataclass(frozen=True)
class Stop:
    """A place in the bad build's pipeline. With `flags`, the good build finishes the `module` that it has there.

    `module` is made when it is called, and may raise NotPrinted. `last` is the pass that made it, if one did.
    """

    label: str
    flags: tuple[str, ...]
    module: Callable[[], str]
    last: Pass | None = None
    phase: str | None = None


@dataclass(frozen=True)
class Pipeline(ABC):
    """The passes of one compile `step`, among a repro's `steps`."""

    # Whether its stops are the ends of phases, with passes `within` them.
    has_phases: ClassVar[bool] = False

    steps: Steps
    step: CompileStep
    bad: Tools
    good: Tools

    @property
    def builds(self) -> str:
        return f"{self.bad.cell.build.version} and {self.good.cell.build.version}"

    @property
    def own_flags(self) -> list[str]:
        """The repro's flags that a pass may read, such as the target. Those of an opt tool are the passes."""
        return []

    @abstractmethod
    def stops(self) -> list[Stop]:
        """In order, from the module as it was read to the one that the last pass leaves."""

    def within(self, start: Stop | None, stops: Sequence[Stop]) -> list[Stop]:
        """A stop after each pass on the way from `start` through these `stops`."""
        return list(stops)

    def made_by_good(self, start: Stop, stop: Stop) -> Sequence[Stop]:
        """The stops that the good build passes through by itself between these two, if it can be asked."""
        return ()


def tidy_options(options: str) -> str:
    """MLIR prints a blank for each option that is empty."""
    tidy = re.sub(r" +(?=\}$)|(?<=^\{) +|(?<= ) +", "", options)
    return "" if tidy == "{}" else tidy
