"""Looks for a build and a Python where a repro fails."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from harness.model.builds import PYTHON, Build, Family, python_order
from harness.model.errors import Unavailable
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.search.criteria import Criterion
from harness.search.ends import FLAKY_HUNT_RUNS
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session
from harness.workflows.triage.picking import NEWEST, pick, sample

OTHER_PYTHONS_STEP = 5  # on each other Python, every fifth of the newest builds is tried


@dataclass(frozen=True)
class Sighting:
    """Unless it is `sure`, it is an error that no older build is without. An `old` one is of none of the newest."""

    cell: Cell
    record: Record
    sure: bool = True
    old: bool = False


@dataclass
class Scout:
    """`tried` are all its runs, over every family. It stops looking at the question's time limit."""

    session: Session
    question: Question
    repro: Repro
    tried: list[Record] = field(default_factory=list)
    out_of_time: bool = False
    _started: float = field(default_factory=time.monotonic)

    def pythons(self, family: Family, builds: Sequence[Build], preferred: str | None) -> list[str]:
        """Those at hand that some build fits: first those that the newest fits, the usual one leading."""
        session, config = self.session, self.session.config
        if self.question.python:
            return [session.python(self.question.python)]
        listed = sorted({*config.pythons, *filter(None, [config.bisect_python])}, key=python_order, reverse=True)
        at_hand = [python for python in listed if family.conda or session.cache.interpreters.installed(python)]
        fitting = {
            python: self.fitting(family, builds, python)
            for python in dict.fromkeys([*filter(None, [preferred]), *(at_hand or listed[:1])])
        }

        def rank(python: str) -> tuple[bool, bool, bool, int]:
            own = fitting[python]
            return python == preferred, builds[-1] in own, python == config.bisect_python, len(own)

        return sorted((python for python in fitting if fitting[python]), key=rank, reverse=True)

    def fitting(self, family: Family, builds: Sequence[Build], python: str) -> list[Build]:
        """Newest first."""
        backend, repro = self.session.backends, self.repro
        cells = [Cell(repro, python, build, family, repro.budget) for build in reversed(builds)]
        try:
            if not backend.interpreter(cells[0]).satisfies(repro.requires_python):
                return []
            return [cell.build for cell in cells if family is PYTHON or backend.fits(cell)]
        except Unavailable:
            return []

    def look(
        self, family: Family, builds: Sequence[Build], pythons: Sequence[str], criterion: Criterion, *, described: bool
    ) -> Sighting | None:
        if family is PYTHON:  # all of them, since only one that passes makes it worth fetching more
            cells = [self._interpreter_cell(python) for python in sorted(pythons, key=python_order, reverse=True)]
            records = self.measure(cells)
            picked = pick(records, criterion, described=described)
            return Sighting(cells[picked.index], records[picked.index], picked.sure) if picked else None
        fallback, before = None, len(self.tried)
        for cells in self._sweeps(family, builds, pythons):
            never_passed = not any(record.outcome == "clean" for record in self.tried[before:])
            if fallback and never_passed:
                cells = cells[:1]  # it fails everywhere so far, and one run tells whether the interpreter matters
            if fallback and fallback.sure and cells and cells[0].python == pythons[0]:
                break
            found = self._sweep(cells, criterion, described=described)
            # Before an old build's failure is taken, the newest get their turn on the other Pythons.
            if found and found.sure and not (found.old and not fallback):
                return found
            fallback = fallback or found
        return fallback

    def _sweeps(self, family: Family, builds: Sequence[Build], pythons: Sequence[str]) -> Iterator[list[Cell]]:
        """A sample of the builds on the first Python, a few on each other one, and then all on the first."""
        main = self.fitting(family, builds, pythons[0])
        sweeps = [(pythons[0], sample(main))]
        sweeps += [(p, self.fitting(family, builds, p)[:NEWEST:OTHER_PYTHONS_STEP]) for p in pythons[1:]]
        sweeps += [(pythons[0], main)] if main != sample(main) else []
        for python, chosen in sweeps:
            yield [self.session.cells.make(self.repro, python, family, b, self.question.features) for b in chosen]

    def _interpreter_cell(self, python: str) -> Cell:
        cell = self.session.cells.make(self.repro, python, PYTHON, Build(PYTHON.name, ""))
        return replace(cell, build=Build(PYTHON.name, self.session.backends.interpreter(cell).version))

    def _sweep(self, cells: list[Cell], criterion: Criterion, *, described: bool) -> Sighting | None:
        records: list[Record] = []
        found = None
        while len(records) < len(cells) and not (found and found.sure):
            if self.tried and time.monotonic() - self._started > self.question.seconds:
                self.out_of_time = True
                break
            wave = cells[len(records) : len(records) + self.session.local.jobs]
            records += self.measure(wave)
            found = pick(records, criterion, described=described)
            if all(record.obstacle == "not installed" for record in records[:3]) and len(records) >= 3:
                break  # no other build will bring that module
        if not found:
            return None
        return Sighting(cells[found.index], records[found.index], found.sure, found.index >= NEWEST and not described)

    def measure(self, cells: Sequence[Cell]) -> list[Record]:
        """One record for each, in order, stored. An earlier one will do unless the bug is flaky."""
        session, records = self.session, {}
        with session.terminal.progress(None):
            for number, record in self._run(cells):
                records[number] = record
                if not record.cached:
                    session.terminal.result(record, judged=bool(cells[number].repro.judging.kinds))
        self.tried += [records[number] for number in range(len(cells))]
        return self.tried[len(self.tried) - len(cells) :]

    def _run(self, cells: Sequence[Cell]) -> Iterator[tuple[int, Record]]:
        local, keep = self.session.local, self.session.results.keep
        if self.question.flaky:
            repeat = Repeat(1, FLAKY_HUNT_RUNS, until_failure=True)
            for number, records in local.run([(cell, repeat) for cell in cells]):
                yield number, pool([keep(self.repro, record) for record in records])
        else:
            for cell, record in local.measure(cells, 1):
                yield next(n for n, other in enumerate(cells) if other is cell), keep(self.repro, record)
