"""The order of the MLIR passes, and their way through the build's verifier."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from textwrap import dedent
from typing import TypeVar

from harness.reduce.choosing import FEW_NEEDED, LIKELY_SAFE, PassRunner, named
from harness.reduce.language import Context, Language, Printer
from harness.reduce.mlir import constants, edits, shapes
from harness.reduce.mlir.generic import Module, Op, parse
from harness.reduce.mlir.mending import mend, referenced, sweep, used
from harness.reduce.problem import Taken
from harness.reduce.subject import Subject

T = TypeVar("T")
Finder = Callable[[Op], Iterator[edits.Site]]
BATCH, BATCH_CHARACTERS = 12, 2_000_000  # starting the build costs far more than verifying a small text
MOST_RESIZINGS = 8  # that fail in a row


class _MlirPasses:
    """Edits a module, and keeps it in step with the subject, which has the build's own print of it."""

    def __init__(self, subject: Subject, printer: Printer, module: Module) -> None:
        self._subject, self._printer, self.module = subject, printer, module
        self.runner = PassRunner()

    def first(self, candidates: Iterable[Module]) -> Taken | None:
        offered: list[Module] = []

        def texts() -> Iterator[str | None]:
            for module, text in printed(self._printer, candidates, str, len(self._subject.text)):
                offered.append(module)
                yield text

        found = self._subject.first(texts())
        if found is not None:
            self.module = offered[found.position]
        return found

    def run(self, find: Finder, needed: float = FEW_NEEDED, name: str = "", *, sweeping: bool = False) -> None:
        chooser = self.runner.chooser(name or find.__name__, needed)
        while True:
            sites = list(named(find(self.module.top)))
            edit = partial(edited, self.module, find, sweeping)
            if not chooser.step(sites, edit, self.first):
                return


def printed(
    printer: Printer, items: Iterable[T], generic_form: Callable[[T], str], characters: int
) -> Iterator[tuple[T, str | None]]:
    """Each item with the build's print of it, or None if it does not verify. `characters` is about how long each is."""
    waiting = iter(items)
    size = max(2, min(BATCH, BATCH_CHARACTERS // (characters + 1)))
    while batch := list(islice(waiting, size)):
        texts = printer(list(map(generic_form, batch)), generic=False)
        yield from ((item, tidy(text or "") or None) for item, text in zip(batch, texts, strict=True))


def shrink_shapes(printer: Printer, module: Module, take: Callable[[Module], bool], focus: shapes.Focus = ()) -> bool:
    """Offers ever less bold resizings until one is taken. False if none is, as where the bug needs a tile's size."""
    plans = ((name, shapes.resize(module, way, focus)) for name, ways in shapes.resizings(module.top) for way in ways)
    possible = ((name, smaller) for name, smaller in plans if smaller)
    tried: set[str] = set()
    for (name, smaller), text in printed(printer, possible, lambda plan: str(plan[1]), len(str(module))):
        if text and name not in tried:  # of a plan's ways, only the first that verifies is worth a run
            if take(smaller):
                return True
            tried.add(name)
        if len(tried) == MOST_RESIZINGS:
            break
    return False


def edited(module: Module, find: Finder, sweeping: bool, chosen: list[str]) -> Module:
    """With `sweeping`, what the edit leaves unused is deleted. Otherwise it is returned."""
    module = module.copy()
    top = module.top
    values, symbols = used(top), referenced(top)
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
    original = subject.text
    passes = _MlirPasses(subject, printer, module)
    words = set(re.findall(r"[\w.$-]*\w", message))
    passes.run(partial(edits.all_but_named, words), LIKELY_SAFE, "named")
    passes.run(edits.symbols, 1.0)
    if subject.text == original:
        # Nothing has held yet. If printing alone loses the bug, then nothing ever will.
        (again,) = printer([str(module)], generic=False)
        if again is None:
            return False
        if tidy(again) != original and subject.first([tidy(again)]) is None:
            return False
    while True:
        passes.run(edits.outer_operations, name="operations")
        before = subject.text
        passes.run(edits.calls, LIKELY_SAFE)
        passes.run(edits.results, 1.0, sweeping=True)
        passes.run(edits.regions)
        passes.run(edits.blocks)
        passes.run(edits.operations)
        passes.run(edits.bypasses, sweeping=True)
        if subject.text == before:
            break
        passes.runner = PassRunner(second_look=True)
        passes.run(edits.symbols)
    passes.runner = PassRunner()
    passes.run(edits.attributes, LIKELY_SAFE)
    passes.run(edits.data, LIKELY_SAFE)
    while shrink_shapes(printer, passes.module, lambda smaller: bool(passes.first([smaller]))):
        pass
    passes.run(partial(constants.small_literals, passes.module), LIKELY_SAFE, "literals")
    return True


def _reduce(code: Subject, context: Context) -> bool:
    return context.printer is not None and reduce_mlir(code, context.printer, context.message)


MLIR = Language(
    "mlir", suffixes=(".mlir",), reduce=_reduce, is_exhaustive=True, telltale=re.compile(r"%\w+ =|\w\.func @")
)
