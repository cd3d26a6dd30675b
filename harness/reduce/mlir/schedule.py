"""The order of the MLIR passes, and their way through the build's verifier."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from textwrap import dedent
from typing import Protocol

from harness.reduce.choosing import FEW_NEEDED, LIKELY_SAFE, Round, named
from harness.reduce.mlir import edits
from harness.reduce.mlir.generic import Module, Op, parse
from harness.reduce.mlir.mending import mend, references, sweep, used
from harness.reduce.problem import Taken
from harness.reduce.subject import Subject

Finder = Callable[[Op], Iterator[edits.Site]]
BATCH, BATCH_CHARACTERS = 12, 2_000_000  # starting the build costs far more than verifying a small text


class Printer(Protocol):
    def __call__(self, texts: list[str], *, generic: bool) -> list[str | None]:
        """Each text as the build prints it, or None if it does not parse or verify."""


class _Reduction:
    def __init__(self, subject: Subject, printer: Printer, module: Module) -> None:
        self._subject, self._printer, self._module = subject, printer, module
        self.turn = Round()

    def first(self, candidates: Iterable[Module]) -> Taken | None:
        offered: list[Module] = []
        waiting, size = iter(candidates), max(2, min(BATCH, BATCH_CHARACTERS // (len(self._subject.text) + 1)))

        def verified() -> Iterator[str | None]:
            while batch := list(islice(waiting, size)):
                offered.extend(batch)
                yield from (
                    (text and tidy(text)) or None for text in self._printer(list(map(str, batch)), generic=False)
                )

        found = self._subject.first(verified())
        if found is not None:
            self._module = offered[found.position]
        return found

    def run(self, find: Finder, needed: float = FEW_NEEDED, name: str = "", *, sweeping: bool = False) -> None:
        chooser = self.turn.chooser(name or find.__name__, needed)
        while chooser.step(
            list(named(find(self._module.top))), partial(edited, self._module, find, sweeping), self.first
        ):
            pass


def edited(module: Module, find: Finder, sweeping: bool, chosen: list[str]) -> Module:
    """With `sweeping`, what the edit leaves unused is deleted. Otherwise it is returned."""
    module = module.copy()
    top = module.top
    values, symbols = used(top), {name for op in top.walk() for name in references(op)}
    sites = named(find(top))
    for site in chosen:
        sites[site]()
    if sweeping:
        sweep(top, values)
    mend(top, values, symbols)
    return module


def tidy(text: str) -> str:
    """Without blank lines, and without a bare outer module, which the parser would add again."""
    lines = [line for line in text.split("\n") if line.strip()]
    if "module {" in lines and "}" in lines:
        start, end = lines.index("module {"), lines.index("}")
        if not any(line.startswith("  module") for line in lines[start:end]):
            lines[start : end + 1] = dedent("\n".join(lines[start + 1 : end])).split("\n")
    return "".join(f"{line}\n" for line in lines if line)


def reduce_mlir(subject: Subject, printer: Printer, message: str = "") -> bool:
    """False if the build cannot read the text, or if the bug goes when it is printed again.

    `message` is the failure's, which may say where to look.
    """
    (generic,) = printer([subject.text], generic=True)
    try:
        module = parse(generic or "")
    except (ValueError, RecursionError):
        return False
    reduction, original = _Reduction(subject, printer, module), subject.text
    reduction.run(partial(edits.all_but_named, set(re.findall(r"[\w.$-]*\w", message))), LIKELY_SAFE, "named")
    reduction.run(edits.symbols, 1.0)
    if subject.text == original:
        (printed,) = printer([str(module)], generic=False)
        if printed is None or (tidy(printed) != original and subject.first([tidy(printed)]) is None):
            return False
    while True:
        reduction.run(edits.outer_operations, name="operations")
        before = subject.text
        reduction.run(edits.calls, LIKELY_SAFE)
        reduction.run(edits.results, 1.0, sweeping=True)
        reduction.run(edits.regions)
        reduction.run(edits.blocks)
        reduction.run(edits.operations)
        reduction.run(edits.bypasses, sweeping=True)
        if subject.text == before:
            break
        reduction.turn = Round(second_look=True)
        reduction.run(edits.symbols)
    reduction.turn = Round()
    reduction.run(edits.attributes, LIKELY_SAFE)
    reduction.run(edits.data, LIKELY_SAFE)
    return True
