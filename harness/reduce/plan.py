"""Which passes each file of a repro gets, and in what order. Rounds go on until one gains nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from harness.model.lit import COMMENT
from harness.reduce.candidate import Candidate
from harness.reduce.choosing import LIKELY_SAFE, Chooser, PassRunner
from harness.reduce.commands import RUN, reduce_commands
from harness.reduce.language import Context, Language, Printer
from harness.reduce.lines import deleting, reduce_lines
from harness.reduce.problem import Problem
from harness.reduce.registry import TEXT, language_named, language_of_file, language_of_string
from harness.reduce.subject import File, Part, Subject
from harness.system.text import is_text

SPLIT_MARK = "// -----"  # between the inputs of a file for --split-input-file
_LIT_DIRECTIVE = re.compile(rf"{COMMENT}(?:RUN|DEFINE|REDEFINE):")
# FileCheck's prefix can be any word in capitals, so this finds lit's directives too.
_ANY_DIRECTIVE = re.compile(COMMENT + r"[A-Z][A-Z0-9_-]*(?:\{LITERAL\})?:")


@dataclass(frozen=True)
class Tools:
    """What the passes ask of a build, and of whoever knows the packages.

    `watch` runs a candidate that imports the tracer, and returns its notes. `unused` gives the requirements that a
    candidate shows no need of. `language` names that of the file that is run, and `message` is the failure's.
    """

    language: str
    printer: Printer | None = None
    watch: Callable[[Candidate], str] | None = None
    unused: Callable[[Candidate], Sequence[str]] = lambda _: ()
    message: str = ""


def reduce_all(problem: Problem, tools: Tools) -> None:
    """Raises OutOfTime, and the problem's best stands."""
    plan = _Plan(problem, tools)
    while True:
        before = problem.best
        problem.attempt(plan.one_round)
        if problem.best is before:
            break
        plan.second_look = True
    problem.attempt(partial(plan.drop, tools.unused, Candidate.without_requirements))


def _other_files(candidate: Candidate) -> list[str]:
    return [name for name in candidate.files if name != candidate.entry]


class _Plan:
    """Takes each file through the passes that suit it, and remembers which texts have nothing more to give."""

    def __init__(self, problem: Problem, tools: Tools) -> None:
        self._problem, self._tools = problem, tools
        self.second_look = False
        self._exhausted: set[tuple[str, str]] = set()  # of a language's name, and a text

    def one_round(self) -> None:
        problem = self._problem
        self._reduce_file(problem.current.entry, language_named(self._tools.language))
        self.drop(_other_files, Candidate.without_files)
        for name in _other_files(problem.current):
            if is_text(problem.current.files[name]):
                self._reduce_file(name, language_of_file(name))

    def drop(
        self, sites: Callable[[Candidate], Sequence[str]], without: Callable[[Candidate, list[str]], Candidate]
    ) -> None:
        """Takes out as many whole files, or requirements, as it can."""
        problem, chooser = self._problem, Chooser(LIKELY_SAFE)
        while chooser.step(sites(problem.current), partial(without, problem.current), problem.first):
            pass

    def _reduce_file(self, name: str, language: Language) -> None:
        file = File(self._problem, name)
        runner = PassRunner(second_look=self.second_look)
        has_run_lines = name == self._problem.current.entry and bool(RUN.search(file.text))
        if has_run_lines:
            # A later step that checks the output would object to every change, so such steps go first.
            reduce_commands(file, runner, flags=False)
        if SPLIT_MARK in file.text:
            runner.run(file, deleting("splits", _splits, needed=1.0))

        directives, code = _directives_and_code(file)
        is_reduced = False
        with suppress(RecursionError):  # nested too deeply for a tree
            is_reduced = self._reduce_code(code, language, self._context(name, directives, runner))
        if not is_reduced:
            reduce_lines(file, runner, keep=lambda line: has_run_lines and _is_lit_directive(line))
        if directives:
            reduce_lines(file, runner, keep=lambda line: not _is_check(line))

        if has_run_lines:
            reduce_commands(file, runner)
        elif language.is_commands:
            reduce_commands(file, runner, shell=True)

    def _reduce_code(self, code: Subject, language: Language, context: Context) -> bool:
        """False if the language's own passes could do nothing with it."""
        if (language.name, code.text) in self._exhausted:
            return True
        if language.reduce is None or not language.reduce(code, context):
            return False
        if language.is_exhaustive:
            self._exhausted.add((language.name, code.text))
        return True

    def _context(self, name: str, directives: str, runner: PassRunner) -> Context:
        candidate, tools = self._problem.current, self._tools

        def watch(code: str) -> str:
            assert tools.watch
            return tools.watch(candidate.with_text(name, directives + code))

        def reduce_string(string: Subject) -> None:
            if not self._reduce_code(string, language_of_string(string.text), context):
                reduce_lines(string, PassRunner(second_look=self.second_look))

        context = Context(
            runner=runner,
            message=tools.message,
            other_files=[text for other, text in candidate.files.items() if other != name],
            printer=tools.printer,
            watch=watch if tools.watch else None,
            looks_like_code=lambda text: language_of_string(text) is not TEXT,
            reduce_string=reduce_string,
        )
        return context


def _is_lit_directive(line: str) -> bool:
    return bool(_LIT_DIRECTIVE.match(line))


def _is_check(line: str) -> bool:
    return bool(_ANY_DIRECTIVE.match(line)) and not _is_lit_directive(line)


def _directives_and_code(file: Subject) -> tuple[str, Part]:
    """The comments that lit and FileCheck read, which no printer would keep, and the rest of the file."""
    lines = file.text.splitlines(keepends=True)
    kept = set(filter(_is_lit_directive, lines))
    if any("FileCheck" in line for line in kept):
        kept.update(filter(_is_check, lines))
    directives = "".join(f"{line.strip()}\n" for line in lines if line in kept)
    code = "".join(line for line in lines if line not in kept)
    return directives, Part(file, code, lambda new_code: directives + new_code)


def _splits(lines: list[str]) -> Iterator[range]:
    """The inputs of a file for --split-input-file, each with one of the marks beside it."""
    marks = [number for number, line in enumerate(lines) if line.startswith(SPLIT_MARK)]
    if not marks:
        return
    below_run_lines = 0
    for number in range(marks[0]):
        if _is_lit_directive(lines[number]):
            below_run_lines = number + 1
    yield range(below_run_lines, marks[0] + 1)
    for start, end in pairwise([*marks, len(lines)]):
        yield range(start, end)
