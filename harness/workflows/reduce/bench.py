"""Where candidates are run: in environments that stay open, with nothing stored."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from harness.environments.backend import Environment
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, Repeat
from harness.runner.measurer import Measurer
from harness.runner.recording import blank_record, no_verdict, with_run


class Bench:
    """`runs` counts every run of a repro, on any build. Safe to share between threads."""

    def __init__(self, measurer: Measurer) -> None:
        self.runs = 0
        self._measurer = measurer
        self._open: dict[object, Environment] = {}
        self._stack = ExitStack()
        self._opening, self._counting = threading.Lock(), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def environment(self, cell: Cell) -> Environment:
        """Raises Unavailable or Inconclusive."""
        backend, key = self._measurer.backend, (cell.environment, cell.held, cell.maker)
        with self._opening:
            if key not in self._open:
                self._open[key] = self._stack.enter_context(backend.open(backend.resolve(cell)))
            return self._open[key]

    def run(self, cell: Cell, *, prelude: str = "", counted: bool = True, stack: bool = False) -> Record:
        """One run. It is not `counted` if the cell's repro is a helper of ours."""
        runner = self._measurer.runner
        try:
            environment = self.environment(cell)
            scrub = self._measurer.scrubber(environment)
            run = runner.once(replace(runner.trial(cell, environment), prelude=prelude), scrub, want_stack=stack)
        except (Unavailable, Inconclusive) as cause:
            return no_verdict(blank_record(cell), cause, self._measurer.scrubber())
        self._count(counted)
        return with_run(blank_record(cell), run, scrub)

    def measure(self, cell: Cell, repeat: Repeat) -> list[Record]:
        """As `matrix` would: whole records, with their stacks and last passes."""
        records = self._measurer.run(cell, repeat)
        self._count(sum(sum(record.counts.values()) + bool(record.last_pass) for record in records))
        return records

    def check_intact(self) -> None:
        if not all(environment.still_intact() for environment in list(self._open.values())):
            raise Inconclusive("a run changed the files of its environment, so what came after it proves nothing")

    def _count(self, runs: int) -> None:
        with self._counting:
            self.runs += runs
