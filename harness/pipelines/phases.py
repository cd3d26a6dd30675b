"""The pipeline of a compiler that can stop after a phase, and start after one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from harness.model.families import Toolchain
from harness.model.steps import take
from harness.pipelines.dumps import Modules
from harness.pipelines.edits import MODULE_FILE, with_module
from harness.pipelines.pipeline import READING, Pipeline, Stop
from harness.pipelines.tools import NotPrinted, Tools


@dataclass(frozen=True)
class Phases(Pipeline):
    """Its stops are the ends of the phases. A module from the middle of one is finished by doing that phase again."""

    has_phases = True

    toolchain: Toolchain = field(kw_only=True)

    @property
    def own_flags(self) -> list[str]:
        return [flag for flag in self.bad.for_a_module(self.step.flags) if flag.startswith("-") and "=" in flag]

    def stops(self) -> list[Stop]:
        """The module as it is read, and after each phase that the repro's own flags leave."""
        names, flags = list(self.toolchain.phases), list(self.step.flags)
        for last in take(flags, self.toolchain.stop_after):
            names = names[: names.index(last) + 1] if last in names else names
        for first in take(flags, self.toolchain.start_after):
            names = names[names.index(first) + 1 :] if first in names else names
        ends = (
            Stop(f"the phase {name}", self._from(name), cache(partial(self._module, name)), phase=name)
            for name in names
        )
        return [Stop(READING, self.step.flags, cache(self._as_read)), *ends]

    def within(self, start: Stop | None, stops: Sequence[Stop]) -> list[Stop]:
        """One phase is printed at a time, from the module that the one before it left."""
        found: list[Stop] = []
        for stop in stops:
            try:
                stop.module()
            except NotPrinted:
                continue  # this build has no such phase, and its passes belong to the next
            found += self._passes(self.bad, start, stop) if stop.phase else [stop]
            start = stop
        return found

    def made_by_good(self, start: Stop, stop: Stop) -> list[Stop]:
        return self._passes(self.good, start, stop)

    def _from(self, phase: str) -> tuple[str, ...]:
        return (*_without(self.step.flags, self.toolchain.start_after), f"{self.toolchain.start_after}={phase}")

    def _until(self, flags: Sequence[str], phase: str | None) -> tuple[str, ...]:
        return (*_without(flags, self.toolchain.stop_after), f"{self.toolchain.stop_after}={phase}")

    def _as_read(self) -> str:
        if not self.bad.opt:
            raise NotPrinted(f"{self.bad.cell.build} has no opt tool")
        command = replace(self.step.command, words=(self.bad.opt,))
        return self.bad.output(self.steps, replace(self.step, command=command, flags=()))

    def _module(self, phase: str) -> str:
        flags = self.bad.for_a_module(self._until(self.step.flags, phase))
        return self.bad.output(self.steps, replace(self.step, flags=flags))

    def _passes(self, tools: Tools, start: Stop | None, stop: Stop) -> list[Stop]:
        steps, step = self.steps, self.step
        if start and start.phase:
            steps, step = with_module(steps, start.module()), replace(step, flags=start.flags, source=MODULE_FILE)
        flags = tools.for_a_module(self._until(step.flags, stop.phase))
        modules = Modules()
        tools.follow(steps, replace(step, flags=(*flags, *Modules.FLAGS)), modules)
        found = [Stop(each.name, step.flags, module, each, stop.phase) for each, module in modules.finish()]
        if found:  # the last pass ends the phase, which need not be done again
            found[-1] = replace(found[-1], flags=stop.flags)
        return found


def _without(flags: Sequence[str], flag: str) -> list[str]:
    kept = list(flags)
    take(kept, flag)
    return kept
