"""Other flags for a compiler, which may avoid a bug: those that a family lists, and the user's own less one."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class ListedFlags:
    """Flags to try. It is tried only if one of the user's own matches the pattern `when`, where there is one."""

    flags: tuple[str, ...]
    when: str = ""


@dataclass(frozen=True)
class WorkaroundFlags:
    """What a family's compiler is tried with. No flag that matches one of the patterns to `keep` is left out."""

    tried: tuple[ListedFlags, ...] = ()
    keep: tuple[str, ...] = ()


@dataclass(frozen=True)
class FlagChange:
    """Flags that each call of the compiler gains, and those that it loses."""

    add: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()

    def applied_to(self, flags: Iterable[str]) -> tuple[str, ...]:
        kept = [flag for flag in flags if flag not in self.drop]
        return (*kept, *(flag for flag in self.add if flag not in kept))

    def __str__(self) -> str:
        if not self.drop:
            return f"add {shlex.join(self.add) or 'nothing'}"
        if not self.add:
            return f"leave out {shlex.join(self.drop)}"
        return f"use {shlex.join(self.add)} in place of {shlex.join(self.drop)}"


@dataclass(frozen=True)
class Workarounds:
    """The changes that were `found` to avoid a bug. `flags` are those that the repro gives its compiler."""

    flags: tuple[str, ...] = ()
    found: tuple[FlagChange, ...] = ()

    @property
    def document(self) -> dict[str, object]:
        """As --json gives them."""
        return {
            "workarounds": [change.applied_to(self.flags) for change in self.found],
            "workaround_changes": [{"add": change.add, "drop": change.drop} for change in self.found],
        }


def changes_to_try(workaround_flags: WorkaroundFlags, calls: Sequence[Sequence[str]]) -> list[FlagChange]:
    """`calls` are the flags of each call of the compiler. The user's own come first, as the likelier cause."""
    # A flag whose value is the next word cannot go alone, nor give way to another.
    with_a_value = {flag for flags in calls for flag, after in pairwise(flags) if _is_value(after)}
    own = list(dict.fromkeys(flag for flags in calls for flag in flags))
    movable = [flag for flag in own if flag.startswith("-") and flag not in with_a_value]
    changes = [FlagChange(drop=(flag,)) for flag in movable if not _matches(workaround_flags.keep, flag)]
    for listed in workaround_flags.tried:
        applies = not listed.when or any(_matches([listed.when], flag) for flag in own)
        names = set(map(_name, listed.flags))
        if applies and not set(listed.flags) <= set(own) and names.isdisjoint(map(_name, with_a_value)):
            replaced = (flag for flag in movable if _name(flag) in names and flag not in listed.flags)
            changes.append(FlagChange(listed.flags, tuple(replaced)))
    return changes


def keeps_apart(change: FlagChange, calls: Sequence[Sequence[str]]) -> bool:
    """A repro may compare two ways to compile. If they become one, it passes however wrong that one is."""
    return len({frozenset(change.applied_to(flags)) for flags in calls}) == len(set(map(frozenset, calls)))


def _is_value(word: str) -> bool:
    return not word.startswith(("-", "@", "$", '"$'))


def _name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def _matches(patterns: Iterable[str], flag: str) -> bool:
    """LLVM's tools take one dash for two."""
    return any(re.match(pattern, f"--{flag.lstrip('-')}") for pattern in patterns)
