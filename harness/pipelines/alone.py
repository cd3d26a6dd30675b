"""One pass by itself: the flag with which an opt tool runs it, and what each build then makes of one module."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from harness.pipelines.listed import PIPELINE_FLAG
from harness.pipelines.pipeline import Pass
from harness.pipelines.tools import NotPrinted, Tools

GENERIC = "--mlir-print-op-generic"
MOST_NESTINGS = 4
_LISTED_FLAG = re.compile(r"^ +--?([\w.-]+)", re.MULTILINE)
_NAME = re.compile(r' *(?:%[^=]*= )?"?([a-z_]\w*(?:\.\w+)*)')


@dataclass(frozen=True)
class Alone:
    """A pass that the bad build's opt tool, given `flags`, was seen to run as its pipeline did.

    `right` is what the good build's makes of the same module, and `wrong` what the bad one's did. The good build
    prints both, so that they differ only in what the pass did. Both are None if it cannot.
    """

    flags: tuple[str, ...]
    right: str | None = None
    wrong: str | None = None

    @property
    def is_same_in_both(self) -> bool:
        return self.right is not None and self.right == self.wrong


def run_alone(bad: Tools, good: Tools, which: Pass, before: str, after: str, others: Sequence[str]) -> Alone | None:
    """None if the pass does something else by itself, as when the dumps did not give its options.

    `others` are the repro's own flags, which a pass may read.
    """
    for flags in _ways(bad, which, before, others):
        with suppress(NotPrinted):
            made = bad.run_opt(flags, before)
            if _does_the_same(made, before, after):
                return _with_good(bad, good, flags, before, made)
    return None


def readable(bad: Tools, good: Tools, module: str) -> str:
    """The bad build's module in a form that the good one reads.

    Releases change an operation's own syntax more often than its generic form. Bytecode is not tried: it gives
    properties by their position, so a build that has other ones could misread them and not notice.
    """
    if not good.opt:
        return module
    try:
        good.run_opt([], module)
    except NotPrinted:
        module = bad.run_opt([GENERIC], module)
        good.run_opt([], module)
    return module


def _ways(bad: Tools, which: Pass, module: str, others: Sequence[str]) -> Iterator[tuple[str, ...]]:
    nestings = [which.nesting] if which.nesting else nestings_of(which.operation, module)[:MOST_NESTINGS]
    plain = [f"{PIPELINE_FLAG}={which.within(nesting)}" for nesting in nestings]
    yield from ((flag,) for flag in plain)
    if more := _known_to(bad, others):
        yield from ((flag, *more) for flag in plain)


def _known_to(tools: Tools, flags: Sequence[str]) -> list[str]:
    """Those that the opt tool lists. It would refuse the compiler's own, such as the format of its output."""
    if not flags:
        return []
    try:
        listed = set(_LISTED_FLAG.findall(tools.run_opt(["--help-hidden"], "")))
    except NotPrinted:
        return []
    return [flag for flag in flags if flag.partition("=")[0].lstrip("-") in listed]


def _does_the_same(made: str, before: str, after: str) -> bool:
    """A dump is of a pass that has run on one function. By itself it runs on the others too, and may change more."""
    if made == after:
        return True
    lines, old, new = (set(text.splitlines()) for text in (made, before, after))
    return bool(new - old) and new - old <= lines


def _with_good(bad: Tools, good: Tools, flags: tuple[str, ...], before: str, made: str) -> Alone:
    try:
        right = good.run_opt(flags, readable(bad, good, before))
        return Alone(flags, good.run_opt([], right), good.run_opt([], readable(bad, good, made)))
    except NotPrinted:
        return Alone(flags)


def nestings_of(operation: str, module: str) -> list[tuple[str, ...]]:
    """Each way from the top of a printed module down to an operation of this kind, by the lines' indentation."""
    found: dict[tuple[str, ...], None] = {}
    around: list[tuple[int, str]] = []
    for line in module.splitlines():
        named = _NAME.match(line)
        if not (named and line.endswith("{")):
            continue
        indent = len(line) - len(line.lstrip())
        name = "builtin.module" if named[1] == "module" else named[1]
        around = [(depth, outer) for depth, outer in around if depth < indent]
        around.append((indent, name))
        if name == operation:
            found[tuple(name for _, name in around)] = None
    return list(found)
