"""Where candidates are run: confined, in environments that stay open, with nothing stored in results/."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from harness.candidates.earlier_runs import EarlierRuns, Made, files_in
from harness.candidates.forks import Forks
from harness.candidates.safety import SafetyLimits
from harness.environments.backend import Environment
from harness.model.builds import Lock
from harness.model.confinement import Accesses, Confinement
from harness.model.digests import digest
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, Repeat
from harness.model.spellings import renamed_flags
from harness.runner.measurer import Measurer
from harness.runner.recording import blank_record, no_verdict, with_run


class Runs:
    """Every run of one reduction. Safe to share between threads.

    All are under `confinement`, which is None only where the kernel cannot confine. Until there are `limits`, the runs
    are the original's, and add to its `accesses`. From then on, a run that goes beyond them has no verdict, and
    `excesses` say what each such run did.

    A run that is among the `earlier` ones is not made again. `count` and `seconds` are of those that were made.
    """

    def __init__(self, measurer: Measurer, confinement: Confinement | None, earlier: EarlierRuns | None = None) -> None:
        self.confinement = confinement
        self.accesses = Accesses()
        self.limits: SafetyLimits | None = None
        self.excesses: list[str] = []
        self.count = 0
        self.seconds = 0.0
        self._measurer, self._earlier = measurer, earlier
        self._locks: dict[object, Lock] = {}
        self._open: dict[object, Environment] = {}
        self._stack = ExitStack()
        capacity = measurer.runner.capacity  # each job needs a server on either build
        self._forks = Forks(most=2 * capacity.jobs + 2, memory=capacity.memory // 2)
        self._opening, self._counting = threading.RLock(), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._stack:
            self._forks.close()

    def run(self, cell: Cell, *, stack: bool = False, among_leftovers: bool = False, forked: bool = False) -> Record:
        """One run of the original or of a candidate. `among_leftovers`, nothing is hidden from it.

        A script that is `forked` may start after its imports. What that shows must be confirmed by a run that is not.
        """
        confinement = self.confinement
        if confinement and among_leftovers:
            confinement = replace(confinement, hidden=frozenset())
        cell = replace(cell, confinement=confinement)
        made = self._get(cell, ["run", stack, forked], lambda: self._run(cell, stack=stack, forked=forked))
        self._count(made)
        if made.accesses and not self.limits:
            with self._counting:
                self.accesses |= made.accesses
        if made.accesses and self.limits and (excess := self.limits.excess(made.accesses, cell.repro.texts)):
            self.excesses.append(excess)
            return self._no_verdict(cell, Inconclusive(f"it {excess}"))
        return made.records[0]

    def run_free(self, original: Cell) -> Record:
        """One run of the user's own repro, as `matrix` would make it. Never for a candidate."""
        return self._get(original, ["free"], lambda: self._run(original)).records[0]

    def run_for_files(self, cell: Cell, folder: Path, *, prelude: str = "", counted: bool = True) -> Record:
        """A run that is made for what it leaves in `folder`. A helper of ours is not `counted`."""
        cell = replace(cell, confinement=self.confinement and replace(self.confinement, outputs=(str(folder),)))
        given = {name: hashlib.sha256(content).hexdigest() for name, content in files_in(folder).items()}
        made = self._get(cell, ["files", prelude, given], lambda: self._run(cell, prelude=prelude), folder)
        if counted:
            self._count(made)
        return made.records[0]

    def measure(self, cell: Cell, repeat: Repeat) -> list[Record]:
        """As `matrix` would: whole records, with their stacks and last passes."""
        cell = replace(cell, confinement=self.confinement)
        made = self._get(cell, ["measure", repeat], lambda: Made(self._measurer.run(cell, repeat)))
        self._count(made)
        return made.records

    def check_intact(self) -> None:
        if all(environment.still_intact() for environment in list(self._open.values())):
            return
        if self._earlier is not None:
            self._earlier.forget()
        raise Inconclusive("a run changed the files of its environment, so what came after it proves nothing")

    def _count(self, made: Made) -> None:
        for record in () if made.is_earlier else made.records:
            runs = max(1, sum(record.measures.counts.values())) + bool(record.evidence.last_pass)
            with self._counting:
                self.count += runs
                self.seconds += runs * (record.measures.seconds or 0)

    def _get(self, cell: Cell, how: list[object], make: Callable[[], Made], folder: Path | None = None) -> Made:
        """An earlier command's run if there is one, and else a new one."""
        try:
            if self._earlier is None:
                return make()
            return self._earlier.get(self._name(cell, how, folder), make, folder)
        except (Unavailable, Inconclusive) as cause:
            return Made([self._no_verdict(cell, cause)])

    def _name(self, cell: Cell, how: list[object], folder: Path | None) -> str:
        """Of all that a run depends on, but for the path of its `folder`, which is new each time."""
        repro, lock, terms = cell.repro, self._lock(cell), cell.confinement
        parts = [
            (repro.filename, sorted(repro.texts.items()), repro.command, repro.arguments, repro.judging),
            (str(cell.build), lock.identity, lock.interpreter.identity, sorted((cell.family.env | cell.env).items())),
            (cell.budget, cell.stop_after, cell.patterns, self._measurer.investigator.policy),
            terms and (sorted(terms.hidden), terms.peers is None or sorted(terms.peers), terms.sees_reads),
            [sorted(part.items()) if isinstance(part, dict) else part for part in how],
        ]
        return digest(repr(parts).replace(str(folder), "") if folder else repr(parts))

    def _no_verdict(self, cell: Cell, cause: Exception) -> Record:
        return no_verdict(blank_record(cell), cause, self._measurer.scrubber())

    def _run(self, cell: Cell, *, stack: bool = False, prelude: str = "", forked: bool = False) -> Made:
        runner, environment = self._measurer.runner, self._environment(cell)
        scrub = self._measurer.scrubber(environment)
        spec = replace(runner.spec_for(cell, environment), prelude=prelude, forks=self._forks if forked else None)
        run = runner.once(spec, scrub, want_stack=stack, renamed=renamed_flags(cell))
        return Made([with_run(blank_record(cell), run, scrub)], run.evidence.accesses)

    def _lock(self, cell: Cell) -> Lock:
        key = cell.environment, cell.held, cell.maker
        with self._opening:
            if key not in self._locks:
                self._locks[key] = self._measurer.backend.resolve(cell)
            return self._locks[key]

    def _environment(self, cell: Cell) -> Environment:
        key = cell.environment, cell.held, cell.maker
        with self._opening:
            if key not in self._open:
                self._open[key] = self._measurer.backend.keep_open(self._lock(cell), self._stack)
            return self._open[key]
