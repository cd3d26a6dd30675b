"""Which passes each file of a repro gets, and in what order. Rounds go on until one gains nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from harness.reduce.choosing import LIKELY_SAFE, Chooser, Round
from harness.reduce.commands import RUN, reduce_commands
from harness.reduce.draft import Draft
from harness.reduce.lines import deleting, reduce_lines
from harness.reduce.mlir.schedule import Printer, reduce_mlir
from harness.reduce.problem import Problem
from harness.reduce.python.printing import parse
from harness.reduce.python.schedule import reduce_python
from harness.reduce.python.values import LOOKS_LIKE_IR
from harness.reduce.subject import File, Part, Subject
from harness.system.text import is_text

LANGUAGES = {".py": "python", ".mlir": "mlir", ".sh": "sh"}
_DIRECTIVE = re.compile(r"[ \t]*(?://|#)[/#]*[ \t]*(?:RUN|DEFINE|REDEFINE):")
_CHECK = re.compile(r"[ \t]*(?://|#)[/#]*[ \t]*[A-Z][A-Z0-9_-]*(?:\{LITERAL\})?:")


@dataclass(frozen=True)
class Tools:
    """What the passes ask of a build, and of whoever knows the packages.

    `watch` runs a draft that imports the tracer, and returns its notes. `unused` gives the requirements that a draft
    shows no need of. `language` is that of the file that is run, as Markdown names it, and `message` is the failure's.
    """

    language: str
    printer: Printer | None = None
    watch: Callable[[Draft], str] | None = None
    unused: Callable[[Draft], Sequence[str]] = lambda _: ()
    message: str = ""


def reduce_all(problem: Problem, tools: Tools) -> None:
    """Raises OutOfTime, and the problem's best stands."""
    plan, before = _Plan(problem, tools), None
    while problem.best is not before:
        before = problem.best
        problem.attempt(plan.one_round)
        plan.second_look = True
    problem.attempt(partial(plan.drop, tools.unused, Draft.without_requirements))


def _others(draft: Draft) -> list[str]:
    return [name for name in draft.files if name != draft.entry]


class _Plan:
    def __init__(self, problem: Problem, tools: Tools) -> None:
        self._problem, self._tools = problem, tools
        self.second_look = False
        self._finished_ir: set[str] = set()

    def one_round(self) -> None:
        problem = self._problem
        self._reduce_file(problem.current.entry)
        self.drop(_others, Draft.without_files)
        for name in _others(problem.current):
            if is_text(problem.current.files[name]):
                self._reduce_file(name)

    def drop(self, sites: Callable[[Draft], Sequence[str]], without: Callable[[Draft, list[str]], Draft]) -> None:
        problem, chooser = self._problem, Chooser(LIKELY_SAFE)
        while chooser.step(sites(problem.current), partial(without, problem.current), problem.first):
            pass

    def _reduce_file(self, name: str) -> None:
        file, turn = File(self._problem, name), Round(second_look=self.second_look)
        is_entry = name == self._problem.current.entry
        language = self._tools.language if is_entry else LANGUAGES.get(PurePosixPath(name).suffix, "text")
        has_run_lines = is_entry and bool(RUN.search(file.text))
        if has_run_lines:  # a later step that checks the output would object to every change, so it goes first
            reduce_commands(file, turn, flags=False)
        if "// -----" in file.text:
            turn.run(file, deleting("splits", _splits, needed=1.0))
        head, code = _code_of(file)
        is_reduced = False
        with suppress(RecursionError):  # nested too deeply for a tree
            if language == "python" and parse(code.text):
                self._reduce_python(name, head, code, turn)
                is_reduced = True
            elif language == "mlir":
                is_reduced = self._reduce_ir(code)
        if not is_reduced:
            reduce_lines(file, turn, keep=lambda line: has_run_lines and _DIRECTIVE.match(line))
        if head:
            reduce_lines(file, turn, keep=lambda line: _DIRECTIVE.match(line) or not _CHECK.match(line))
        if has_run_lines or language == "sh":
            reduce_commands(file, turn, shell=not has_run_lines)

    def _reduce_python(self, name: str, head: str, code: Subject, turn: Round) -> None:
        draft, watch = self._problem.current, self._tools.watch
        words = {word for other, text in draft.files.items() if other != name for word in re.findall(r"\w+", text)}
        watch_text = (lambda text: watch(draft.with_text(name, head + text))) if watch else None
        reduce_python(code, turn, watch_text, self._reduce_string, words)

    def _reduce_string(self, string: Subject) -> None:
        if not (LOOKS_LIKE_IR.search(string.text) and self._reduce_ir(string)):
            reduce_lines(string, Round(second_look=self.second_look))

    def _reduce_ir(self, ir: Subject) -> bool:
        """Its passes go on until they gain nothing, so another round need not ask them again."""
        printer = self._tools.printer
        if ir.text in self._finished_ir or (printer and reduce_mlir(ir, printer, self._tools.message)):
            self._finished_ir.add(ir.text)
        return ir.text in self._finished_ir


def _code_of(file: Subject) -> tuple[str, Part]:
    """The comments that lit and FileCheck read, which no printer would keep, and the rest."""
    lines = file.text.splitlines(keepends=True)
    runs = [line for line in lines if _DIRECTIVE.match(line)]
    is_checked = any("FileCheck" in line for line in runs)
    kept = {line for line in lines if runs and (_CHECK if is_checked else _DIRECTIVE).match(line)}
    head = "".join(f"{line.strip()}\n" for line in lines if line in kept)
    return head, Part(file, "".join(line for line in lines if line not in kept), lambda code: head + code)


def _splits(lines: list[str]) -> Iterator[range]:
    """The parts of a file for --split-input-file. The first starts below the RUN lines."""
    marks = [number for number, line in enumerate(lines) if line.startswith("// -----")]
    top = max((number + 1 for number in range(min(marks, default=0)) if _DIRECTIVE.match(lines[number])), default=0)
    if marks:
        yield range(top, marks[0] + 1)
    yield from map(range, marks, [*marks[1:], len(lines)])
