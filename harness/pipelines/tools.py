"""Runs one build's compiler or opt tool for what it prints. Each run is confined, and nothing is kept on disk."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from harness.environments.backend import Environment
from harness.model.confinement import Confinement
from harness.model.judging import Judging
from harness.model.records import Evidence
from harness.model.repros import Cell, Repro
from harness.model.spellings import Respelled
from harness.model.steps import PIPE, CompileStep, Steps, read_steps
from harness.pipelines.edits import MODULE_FILE, around
from harness.probe.supervisor import supervise
from harness.runner.measurer import Measurer
from harness.system.text import format_size, one_line

MOST_BYTES = 256_000_000  # of one module, and of all the distinct lines of one phase's modules
PATIENCE = 4  # times the repro's budget, since printing takes longer than compiling

# The repro's other commands are silenced, so that only the one step is heard. The zero byte tells the reader to start
# again, as it must when the supervisor makes a run for a second time.
_OPENING = r"printf '\0' >&2; exec 18>&1 19>&2 >/dev/null 2>&1"
_ENDING = r"""printf '\nthe step ended with %s\n' $? >&18; exit 1"""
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

    The build wants some of the repro's flags `respelled`.
    """

    measurer: Measurer
    cell: Cell
    environment: Environment
    opt: str | None
    respelled: Respelled = ()

    def for_a_module(self, flags: Sequence[str]) -> tuple[str, ...]:
        """The repro's flags as this build spells them, less those that would keep it from printing a module whole."""
        spellings = dict(self.respelled)
        parts = (flag.partition("=") for flag in flags if not flag.lstrip("-").startswith(_OF_THE_OUTPUT))
        return tuple(spellings.get(name, name) + equals + value for name, equals, value in parts)

    def output(self, steps: Steps, step: CompileStep) -> str:
        """What a step would write, after the steps before it have run."""
        text = Text()
        self._check(step, self._run(steps, step, '"$@" >&19 2>&18', text, PATIENCE * self.cell.budget))
        return text.text.strip() + "\n"

    def follow(self, steps: Steps, step: CompileStep, reader: Reader, *, to_the_end: bool = True) -> Evidence:
        """Gives the reader a step's stderr, where MLIR prints its dumps. It may fail unless `to_the_end`."""
        budget = self.cell.budget * (PATIENCE if to_the_end else PATIENCE / 2)
        evidence = self._run(steps, step, '"$@" 2>&19 >/dev/null', reader, budget)
        if to_the_end:
            self._check(step, evidence)
        return evidence

    def run_opt(self, flags: Sequence[str], module: str, tool: str | None = None) -> str:
        """What the opt tool makes of a module."""
        tool = tool or self.opt
        if not tool:
            raise NotPrinted(f"{self.cell.build} has no opt tool")
        own, command = self.cell.repro, (tool, "%s")
        repro = Repro(own.name, MODULE_FILE, module, "", command=command, form="lit", tools=(tool,), issue=own.issue)
        steps = read_steps(repro, self.cell.family)
        return self.output(steps, replace(steps.compiles[0], flags=tuple(flags)))

    def _run(self, steps: Steps, step: CompileStep, call: str, reader: Reader, budget: float) -> Evidence:
        commands = [*(each.command for each in steps.compiles), *(each.command for each in steps.runs), *steps.others]
        later = {command: command.written_with([":"]) for command in commands if command.start > step.command.start}
        repro = around(steps, replace(step, output=PIPE), f"{call}; {_ENDING}", _OPENING, later)
        confinement = self.cell.confinement or Confinement()
        cell = replace(self.cell, repro=replace(repro, judging=Judging()), budget=budget, confinement=confinement)
        runner = self.measurer.runner
        with runner.capacity.slot(cell.repro, confined=True):
            return supervise(runner.trial(cell, self.environment), want_stack=False, on_stderr=_feeding(reader))

    def _check(self, step: CompileStep, evidence: Evidence) -> None:
        who, statuses = f"{step.tool} of {self.cell.build}", _ENDED.findall(evidence.stdout)
        if evidence.stopped:
            raise NotPrinted(f"{who} was stopped after {evidence.seconds:.0f} s, at a limit on its time or memory")
        if len(statuses) != 1:
            raise NotPrinted(f"the repro calls {step.tool} {len(statuses)} times from one line")
        if statuses != ["0"]:
            said = _ERROR.search(self.measurer.scrubber(self.environment)(evidence.stdout))
            raise NotPrinted(f"{who} fails" + (f" ({one_line(said[0])[:160]})" if said else ""))


def _feeding(reader: Reader) -> Callable[[bytes], None]:
    def feed(data: bytes) -> None:
        _, restart, rest = data.rpartition(b"\0")
        if restart:
            reader.start()
        reader.feed(rest)

    return feed
