"""Runs one build's compiler or opt tool for what it prints. Each run is confined, and made only once."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Protocol

from harness.environments.backend import Environment
from harness.model.confinement import Confinement
from harness.model.digests import digest
from harness.model.errors import Inconclusive
from harness.model.judging import Judging
from harness.model.records import Evidence
from harness.model.repros import Cell, Repro
from harness.model.spellings import Respelled
from harness.model.steps import PIPE, CompileStep, Steps, read_steps
from harness.pipelines.edits import MODULE_FILE, around
from harness.pipelines.printouts import Listener, Printouts
from harness.probe.supervisor import supervise
from harness.probe.verdict import NO_VERDICT
from harness.runner.measurer import Measurer
from harness.system.text import format_size, one_line

MOST_BYTES = 256_000_000  # of one module, and of all the distinct lines of one phase's modules
PATIENCE = 4  # times the repro's budget, since printing takes longer than compiling

# The repro's other commands are silenced, so that only the one step is heard. The zero byte tells the reader to start
# again, as it must when the supervisor makes a run for a second time.
_OPENING = r"printf '\0' >&2; exec 18>&1 19>&2 >/dev/null 2>&1"
_ENDING = r"""printf '\nthe step ended with %s\n' $? >&18; exit 1"""
_FOR_STDOUT, _FOR_STDERR = '"$@" >&19 2>&18', '"$@" 2>&19 >/dev/null'
_ENDED = re.compile(r"^the step ended with (\d+)$", re.MULTILINE)
_ERROR = re.compile(r"error: .*|Unknown command line argument.*|for the --[\w-]+ option: .*")
# Flags that change what a tool prints, or whether it is content. A module is made without them.
_OF_THE_OUTPUT = (
    "mlir-print-",
    "mlir-elide-",
    "mlir-timing",
    "mlir-disable-threading",
    "mlir-pass-statistics",
    "dump-pass-pipeline",
    "emit-bytecode",
    "emit-mlir-bytecode",
    "verify-diagnostics",
)


class NotPrinted(Exception):
    """A tool did not give what it was asked for. The message is a clause that says why."""


class Reader(Protocol):
    """Takes what a tool prints, as it comes."""

    def start(self) -> None: ...
    def feed(self, data: bytes) -> None: ...


class Text:
    """The reader that keeps everything."""

    def __init__(self) -> None:
        self.data = bytearray()

    @property
    def text(self) -> str:
        return self.data.decode(errors="surrogateescape")

    def start(self) -> None:
        self.data.clear()

    def feed(self, data: bytes) -> None:
        self.data += data
        if len(self.data) > MOST_BYTES:
            raise NotPrinted(f"a module is larger than {format_size(MOST_BYTES)}")


@dataclass(frozen=True)
class Tools:
    """The tools of one cell's build, in its open `environment`. `opt` is the one that runs single passes, if any.

    The build wants some of the repro's flags `respelled`. `watch` is entered for as long as a tool is under way.
    """

    measurer: Measurer
    cell: Cell
    environment: Environment
    opt: str | None
    printouts: Printouts
    respelled: Respelled = ()
    watch: Callable[[Cell], AbstractContextManager[object]] = nullcontext

    def for_a_module(self, flags: Sequence[str]) -> tuple[str, ...]:
        """The repro's flags as this build spells them, less those that would keep it from printing a module whole."""
        spellings = dict(self.respelled)
        parts = (flag.partition("=") for flag in flags if not flag.lstrip("-").startswith(_OF_THE_OUTPUT))
        return tuple(spellings.get(name, name) + equals + value for name, equals, value in parts)

    def output(self, steps: Steps, step: CompileStep) -> str:
        """What a step would write, after the steps before it have run."""
        text = Text()
        if why_not := self._listen(steps, step, _FOR_STDOUT, text):
            raise NotPrinted(why_not)
        return text.text.strip() + "\n"

    def follow(self, steps: Steps, step: CompileStep, reader: Reader, *, may_fail: bool = False) -> None:
        """Gives the reader a step's stderr, where MLIR prints its dumps."""
        why_not = self._listen(steps, step, _FOR_STDERR, reader)
        if why_not and not may_fail:
            raise NotPrinted(why_not)

    def time(self, steps: Steps, step: CompileStep, reader: Reader, seconds: float) -> Evidence:
        """As `follow`, for a reader that minds when each piece comes. So it is always run."""
        return self._run(self._cell_for(steps, step, _FOR_STDERR, seconds), _feeding(reader))

    def run_opt(self, flags: Sequence[str], module: str, tool: str | None = None) -> str:
        """What the opt tool makes of a module."""
        tool = tool or self.opt
        if not tool:
            raise NotPrinted(f"{self.cell.build} has no opt tool")
        own, command = self.cell.repro, (tool, "%s")
        repro = Repro(own.name, MODULE_FILE, module, "", command=command, form="lit", tools=(tool,), issue=own.issue)
        steps = read_steps(repro, self.cell.family)
        return self.output(steps, replace(steps.compiles[0], flags=tuple(flags)))

    def _listen(self, steps: Steps, step: CompileStep, call: str, reader: Reader) -> str:
        """Why the step did not end well, or nothing if it did."""
        cell = self._cell_for(steps, step, call, PATIENCE * self.cell.budget)

        def run(listener: Listener) -> str:
            return self._complaint(step, self._run(cell, listener))

        key = digest(str(cell.build), cell.repro.words(), cell.repro.texts)
        return self.printouts.once(key, str, run, _feeding(reader))

    def _cell_for(self, steps: Steps, step: CompileStep, call: str, budget: float) -> Cell:
        commands = [*(each.command for each in steps.compiles), *(each.command for each in steps.runs), *steps.others]
        later = {command: command.written_with([":"]) for command in commands if command.start > step.command.start}
        repro = around(steps, replace(step, output=PIPE), f"{call}; {_ENDING}", _OPENING, later)
        confinement = self.cell.confinement or Confinement()
        return replace(self.cell, repro=replace(repro, judging=Judging()), budget=budget, confinement=confinement)

    def _run(self, cell: Cell, listener: Listener) -> Evidence:
        runner = self.measurer.runner
        with self.watch(cell), runner.capacity.slot(cell.repro, confined=True):
            evidence = supervise(runner.spec_for(cell, self.environment), want_stack=False, on_stderr=listener)
        if evidence.stopped == "wall":
            raise Inconclusive(NO_VERDICT["wall"])
        return evidence

    def _complaint(self, step: CompileStep, evidence: Evidence) -> str:
        who, statuses = f"{step.tool} of {self.cell.build}", _ENDED.findall(evidence.stdout)
        if evidence.stopped:
            return f"{who} was stopped after {evidence.seconds:.0f} s, at a limit on its time or memory"
        if len(statuses) != 1:
            return f"the repro calls {step.tool} {len(statuses)} times from one line"
        if statuses != ["0"]:
            said = _ERROR.search(self.measurer.scrubber(self.environment)(evidence.stdout))
            return f"{who} fails" + (f" ({one_line(said[0])[:160]})" if said else "")
        return ""


def _feeding(reader: Reader) -> Listener:
    def feed(data: bytes) -> None:
        _, restart, rest = data.rpartition(b"\0")
        if restart:
            reader.start()
        reader.feed(rest)

    return feed
