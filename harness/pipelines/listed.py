"""The pipeline of an opt tool, which lists its passes and can run any part of the list."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache, partial

from harness.model.steps import take
from harness.pipelines.edits import MODULE_FILE, with_module
from harness.pipelines.pipeline import READING, Pass, Pipeline, Stop, tidy_options
from harness.pipelines.tools import NotPrinted, Text, Tools
from harness.system.threads import map_parallel

PIPELINE_FLAG = "--pass-pipeline"
# In --help, the passes and the named pipelines stand six spaces in, and their options further.
_PASS_FLAG = re.compile(r"^ {6}--([\w-]+)", re.MULTILINE)
_LISTING = re.compile(r"^Pass Manager with \d+ passes:\n", re.MULTILINE)
_TOKEN = re.compile(r"""\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s(){},"']+|.)""", re.DOTALL)


@dataclass(frozen=True)
class Listed(Pipeline):
    """Each build runs a part of its own list, since one flag may stand for other passes or options in the other."""

    def stops(self) -> list[Stop]:
        own, others = map_parallel(self._listed, [self.bad, self.good], 2)
        plain = self._without_passes()
        stops = []
        for number, done in enumerate(_done_in(others, own)):
            module = cache(partial(self._module, plain, own[:number]))
            last = own[number - 1] if number else None
            stops.append(Stop(last.name if last else READING, (*plain, *_flag_for(others[done:])), module, last))
        return stops

    def _listed(self, tools: Tools) -> list[Pass]:
        """The list is printed before it is run, so it does not matter what its passes make of an empty module."""
        printed = Text()
        flags = tools.for_a_module(self.step.flags)
        step = replace(self.step, flags=(*flags, "--dump-pass-pipeline"), source=MODULE_FILE)
        tools.follow(with_module(self.steps, "module {}\n"), step, printed, may_fail=True)
        _, *listings = _LISTING.split(printed.text)
        if not listings:
            raise NotPrinted(f"{self.step.tool} of {tools.cell.build} does not list its passes")
        return passes_in(listings[0])

    def _without_passes(self) -> tuple[str, ...]:
        flags = list(self.step.flags)
        if take(flags, PIPELINE_FLAG):  # MLIR allows no pass beside it
            return tuple(flags)
        names = set(_PASS_FLAG.findall(self.bad.run_opt(["--help"], "", self.step.tool)))
        return tuple(flag for flag in flags if flag.partition("=")[0].lstrip("-") not in names)

    def _module(self, plain: Sequence[str], passes: Sequence[Pass]) -> str:
        return self.bad.output(
            self.steps, replace(self.step, flags=(*self.bad.for_a_module(plain), *_flag_for(passes)))
        )


def passes_in(text: str) -> list[Pass]:
    """Of the textual pipeline that the text starts with, such as `builtin.module(cse, func.func(a{b=1}))`."""
    passes: list[Pass] = []
    nesting: list[str] = []
    name, options_start, depth = "", 0, 0
    for found in _TOKEN.finditer(text):
        token = found[1]
        if token == "{":
            options_start = options_start if depth else found.start(1)
            depth += 1
        elif depth:
            depth -= token == "}"
            if not depth:
                passes.append(Pass(name, tidy_options(text[options_start : found.end()]), tuple(nesting)))
                name = ""
        elif token == "(":
            nesting.append(name)
            name = ""
        elif token in (",", ")"):
            if name:
                passes.append(Pass(name, "", tuple(nesting)))
            name = ""
            if token == ")":
                del nesting[-1:]
            if not nesting:
                break
        else:
            name = token
    return passes


def _flag_for(passes: Sequence[Pass]) -> tuple[str, ...]:
    if not passes:
        return ()
    inner = ",".join(each.within(each.nesting[1:]) for each in passes)
    return (f"{PIPELINE_FLAG}={passes[0].nesting[0]}({inner})",)


def _done_in(others: Sequence[Pass], own: Sequence[Pass]) -> list[int]:
    """For each number of its `own` passes that one build has run, how many of the `others` that makes needless.

    A pass that only the other build has is still to be run, unless a later one that both have has been.
    """
    matcher = SequenceMatcher(None, [each.name for each in own], [each.name for each in others], autojunk=False)
    matched = {block.a + at: block.b + at for block in matcher.get_matching_blocks() for at in range(block.size)}
    done = [0]
    for number in range(len(own)):
        done.append(matched[number] + 1 if number in matched else done[-1])
    return done
