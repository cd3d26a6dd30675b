"""Which passes each file of a repro gets, and in what order. Rounds go on until one gains nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from harness.reduce.choosing import LIKELY_SAFE, Round
from harness.reduce.commands import RUN, reduce_commands
from harness.reduce.draft import Draft
from harness.reduce.lines import deleting, reduce_lines
from harness.reduce.mlir.schedule import Printer, reduce_mlir
from harness.reduce.problem import Problem
from harness.reduce.python.printing import parse
from harness.reduce.python.schedule import reduce_python
from harness.reduce.subject import File, Part, Subject
from harness.system.text import is_text

_DIRECTIVE = re.compile(r"[ \t]*(?://|#)[/#]*[ \t]*(?:RUN|DEFINE|REDEFINE):")
_CHECK = re.compile(r"[ \t]*(?://|#)[/#]*[ \t]*[A-Z][A-Z0-9_-]*(?:\{LITERAL\})?:")
_LOOKS_LIKE_IR = re.compile(r"%\w+|\bmodule\b|\w\.func\b")


@dataclass(frozen=True)
class Tools:
    """What the passes ask of a build, and of whoever knows the packages.

    `watch` runs a draft that imports the tracer, and returns its notes. `unused` gives the requirements that a draft
    shows no need of. `language` is that of the file that is run, as Markdown names it.
    """

    language: str
    printer: Printer | None = None
    watch: Callable[[Draft], str] | None = None
    unused: Callable[[Draft], Sequence[str]] = lambda _: ()


def reduce_all(problem: Problem, tools: Tools) -> None:
    """Raises OutOfTime, and the problem's best stands."""
    for number in range(100):
        before = problem.best
        problem.attempt(partial(_one_round, problem, tools, second_look=number > 0))
        if problem.best is before:
            break
    problem.attempt(partial(_drop, problem, tools.unused, Draft.without_requirements))


def _drop(
    problem: Problem, sites: Callable[[Draft], Sequence[str]], without: Callable[[Draft, list[str]], Draft]
) -> None:
    chooser = Round().chooser("", LIKELY_SAFE)
    while chooser.step(sites(problem.current), partial(without, problem.current), problem.first):
        pass


def _others(draft: Draft) -> list[str]:
    return [name for name in draft.files if name != draft.entry]


def _one_round(problem: Problem, tools: Tools, *, second_look: bool) -> None:
    _reduce_file(problem, problem.current.entry, tools, second_look)
    _drop(problem, _others, Draft.without_files)
    for name in _others(problem.current):
        if is_text(problem.current.files[name]):
            _reduce_file(problem, name, tools, second_look)


def _reduce_file(problem: Problem, name: str, tools: Tools, second_look: bool) -> None:
    file, turn = File(problem, name), Round(second_look=second_look)
    is_entry = name == problem.current.entry
    suffixes = {".py": "python", ".mlir": "mlir", ".sh": "sh"}
    language = tools.language if is_entry else suffixes.get(PurePosixPath(name).suffix, "text")
    if is_entry and "| FileCheck" in file.text:  # it must go first, or it would object to every change
        reduce_commands(file, turn, flags=False)
    if "// -----" in file.text:
        turn.run(file, deleting("splits", _splits, needed=1.0))

    def reduce_string(string: Subject) -> None:
        inner = Round(second_look=second_look)
        if not (tools.printer and _LOOKS_LIKE_IR.search(string.text) and reduce_mlir(string, inner, tools.printer)):
            reduce_lines(string, inner)

    head, code = _code_of(file)
    if language == "python" and parse(code.text):
        draft, watch = problem.current, tools.watch
        words = {word for other, text in draft.files.items() if other != name for word in re.findall(r"\w+", text)}
        watch_text = (lambda text: watch(draft.with_text(name, head + text))) if watch else None
        reduce_python(code, turn, watch_text, reduce_string, words)
        is_done = True
    else:
        is_done = bool(language == "mlir" and tools.printer and reduce_mlir(code, turn, tools.printer))
    if not is_done:
        reduce_lines(file, turn, keep=lambda line: is_entry and _DIRECTIVE.match(line))
    elif head:
        reduce_lines(file, turn, keep=lambda line: _DIRECTIVE.match(line) or not _CHECK.match(line))
    if language == "sh" or (is_entry and RUN.search(file.text)):
        reduce_commands(file, turn, shell=language == "sh")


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
