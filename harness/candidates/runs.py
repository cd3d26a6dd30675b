"""Where candidates are run: confined, in environments that stay open, with nothing stored."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from harness.candidates.safety import SafetyLimits
from harness.environments.backend import Environment
from harness.model.confinement import Confinement, Footprint
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, Repeat
from harness.model.spellings import renamed_flags
from harness.runner.measurer import Measurer
from harness.runner.recording import blank_record, no_verdict, with_run


class Runs:
    """Every run of one reduction. Safe to share between threads.

    All are under `confinement`, which is None only where the kernel cannot confine. Until there are `limits`, the runs
    are the original's, and add to its `footprint`. From then on, a run that goes beyond them has no verdict, and
    `excesses` say what each such run did.
    """

    def __init__(self, measurer: Measurer, confinement: Confinement | None) -> None:
        self.confinement = confinement
        self.footprint = Footprint()
        self.limits: SafetyLimits | None = None
        self.excesses: list[str] = []
        self.count = 0
        self._measurer = measurer
        self._open: dict[object, Environment] = {}
        self._stack = ExitStack()
        self._opening, self._counting = threading.Lock(), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def run(self, cell: Cell, *, stack: bool = False, among_leftovers: bool = False) -> Record:
        """One run of the original or of a candidate. `among_leftovers`, nothing is hidden from it."""
        confinement = self.confinement
        if confinement and among_leftovers:
            confinement = replace(confinement, hidden=frozenset())
        record, footprint = self._run(replace(cell, confinement=confinement), stack=stack)
        with self._counting:
            self.count += 1
            if footprint and not self.limits:
                self.footprint |= footprint
        if footprint and self.limits and (excess := self.limits.excess(footprint, cell.repro.texts)):
            self.excesses.append(excess)
            return no_verdict(blank_record(cell), Inconclusive(f"it {excess}"), self._measurer.scrubber())
        return record

    def run_free(self, original: Cell) -> Record:
        """One run of the user's own repro, as `matrix` would make it. Never for a candidate."""
        return self._run(original)[0]

    def run_for_files(self, cell: Cell, folder: Path, *, prelude: str = "", counted: bool = True) -> Record:
        """A run that is made for what it leaves in `folder`. A helper of ours is not `counted`."""
        confinement = self.confinement and replace(self.confinement, outputs=(str(folder),))
        record, _ = self._run(replace(cell, confinement=confinement), prelude=prelude)
        with self._counting:
            self.count += counted
        return record

    def measure(self, cell: Cell, repeat: Repeat) -> list[Record]:
        """As `matrix` would: whole records, with their stacks and last passes."""
        records = self._measurer.run(replace(cell, confinement=self.confinement), repeat)
        with self._counting:
            self.count += sum(
                sum(record.measures.counts.values()) + bool(record.evidence.last_pass) for record in records
            )
        return records

    def check_intact(self) -> None:
        if not all(environment.still_intact() for environment in list(self._open.values())):
            raise Inconclusive("a run changed the files of its environment, so what came after it proves nothing")

    def _run(self, cell: Cell, *, stack: bool = False, prelude: str = "") -> tuple[Record, Footprint | None]:
        runner = self._measurer.runner
        try:
            environment = self._environment(cell)
            scrub = self._measurer.scrubber(environment)
            trial = replace(runner.trial(cell, environment), prelude=prelude)
            run = runner.once(trial, scrub, want_stack=stack, renamed=renamed_flags(cell))
        except (Unavailable, Inconclusive) as cause:
            return no_verdict(blank_record(cell), cause, self._measurer.scrubber()), None
        return with_run(blank_record(cell), run, scrub), run.evidence.footprint

    def _environment(self, cell: Cell) -> Environment:
        backend, key = self._measurer.backend, (cell.environment, cell.held, cell.maker)
        with self._opening:
            if key not in self._open:
                self._open[key] = self._stack.enter_context(backend.open(backend.resolve(cell)))
            return self._open[key]
