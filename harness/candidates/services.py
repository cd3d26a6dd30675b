"""What the passes ask of a build: to print IR, and to watch a script run."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from harness.candidates.cells import cell_for
from harness.candidates.runs import Runs
from harness.model.digests import digest
from harness.model.families import Family
from harness.model.repros import Cell, Repro
from harness.reduce.candidate import Candidate
from harness.reduce.python import values
from harness.system.child import scratch_folder

MOST_NOTES = 20_000_000


def opt_tool(family: Family, repro: Repro) -> str | None:
    """The build's program that runs single passes."""
    own = [family.stand_ins.get(tool, tool) for tool in repro.tools]
    offered = [offer for each in (family, *family.partners) for offer in each.offers]
    return next((tool for tool in (*own, *offered) if tool.endswith("-opt")), None)


@dataclass(frozen=True)
class _Way:
    """One way to print IR: a build's `bindings` or its `tool`, by name."""

    cell: Cell
    kind: str
    name: str


class BuildPrinter:
    """Has a build parse, verify and print IR, in the first way that can read the original.

    The good build comes second, for a bug that lies in the bad one's very parser or verifier.
    """

    def __init__(self, runs: Runs, cells: list[Cell]) -> None:
        self._runs = runs
        self._ways = [way for cell in cells for way in _ways(cell)]
        self._way: _Way | None = None
        self._known: dict[tuple[str, str], str | None] = {}

    def __call__(self, texts: list[str], *, generic: bool) -> list[str | None]:
        return self._in_form(texts, "generic" if generic else "custom")

    def with_locations(self, texts: list[str]) -> list[str | None]:
        """In the generic form. An operation that had no location has that of its place in the text."""
        return self._in_form(texts, "located")

    def _in_form(self, texts: list[str], form: str) -> list[str | None]:
        keys = [(digest(text), form) for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            printed: list[str | None] = [None] * len(new)
            for way in [self._way] if self._way else self._ways:
                if any(printed := self._print(way, list(new.values()), form)):
                    self._way = way
                    break
            self._known |= dict(zip(new, printed, strict=True))
        answers = [self._known[key] for key in keys]
        self._known = {key: text for key, text in self._known.items() if len(text or "") < 20_000}
        return answers

    def _print(self, way: _Way, texts: list[str], form: str) -> list[str | None]:
        source = Path(__file__).with_name("print_ir.py").read_text()
        with scratch_folder() as folder:
            for number, text in enumerate(texts):
                (folder / f"{number}.in").write_text(text, encoding="utf-8", errors="replace")
            words = (str(folder), form, way.kind, way.name)
            cell = replace(way.cell, repro=Repro("print_ir", "print_ir.py", source, "", arguments=words))
            left = len(texts)
            while left:
                self._runs.run_for_files(cell, folder, counted=False)
                before, left = left, len(list(folder.glob("*.in")))
                if left == before:
                    break
            outputs = (folder / f"{number}.out" for number in range(len(texts)))
            return [path.read_text(encoding="utf-8") if path.exists() else None for path in outputs]


def _ways(cell: Cell) -> list[_Way]:
    modules = (family.env.get("MLIR_BINDINGS") for family in (cell.family, *cell.family.partners))
    found = [("bindings", next(filter(None, modules), None)), ("tool", opt_tool(cell.family, cell.repro))]
    return [_Way(cell, kind, name) for kind, name in found if name]


def watch(runs: Runs, cell: Cell, candidate: Candidate) -> str:
    """Runs a candidate that imports the tracer, and returns the tracer's notes."""
    tracer = Path(values.__file__).with_name("tracer.py").read_text()
    cell = cell_for(cell, candidate.with_text(f"{values.TRACER}.py", tracer))
    with scratch_folder() as folder:
        notes = folder / "notes"
        notes.touch()
        runs.run_for_files(replace(cell, env={**cell.env, "REPRO_MATRIX_TRACE": str(notes)}), folder)
        with notes.open(errors="replace") as file:
            return file.read(MOST_NOTES)
