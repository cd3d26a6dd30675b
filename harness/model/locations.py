"""Where in a compiler a bug shows: at which operation of the input, and in which pass."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# What a location's passes do: turn right IR into wrong IR, crash or give an error, never end, take the time,
# or make a program that is slow.
Effect = Literal["wrong", "fails", "hangs", "slow", "slow code"]


@dataclass(frozen=True)
class Operation:
    """One operation of a compiler's input, such as `torch.aten.sub.Tensor`, on `line` of `file`.

    `source` is the user's own line that it came from, as in "classifier.py:23 in Preprocess.forward".
    """

    name: str
    line: int | None = None
    file: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Location:
    """Where the bad build of a change first goes wrong. docs/passes.md describes each field.

    It says where the bug shows, which need not be where the fault is. Either half may be missing, and then
    `why_no_pass` or `why_no_operation` gives the reason, as a clause that can follow "because".
    """

    passes: tuple[str, ...] = ()
    operation: str | None = None
    line: int | None = None
    file: str | None = None
    source: str | None = None
    group: tuple[Operation, ...] = ()
    effect: Effect = "wrong"
    phase: str | None = None
    diff: str | None = None
    against_good: str | None = None
    command: str | None = None
    ir: str | None = None
    hand_overs: int = 0
    why_no_pass: str | None = None
    why_no_operation: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Operations:
    """The answer to "which operation?": the `first` whose value is wrong, or else `why_none`.

    Where the bug needs several operations together, `group` has them all, in order, and `first` is among them.
    """

    first: Operation | None = None
    group: tuple[Operation, ...] = ()
    why_none: str | None = None
    notes: tuple[str, ...] = ()
