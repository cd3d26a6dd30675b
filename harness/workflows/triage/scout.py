"""Looks for a build and a Python where a repro fails."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from harness.axes.question import Question
from harness.judge import Judge
from harness.model.builds import PYTHON, Build, Family, python_order
from harness.model.errors import Unavailable
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.search.ends import hunt
from harness.search.line import Round
from harness.search.picking import NEWEST, pick, sample
from harness.workflows.session import Session

OTHER_PYTHONS_STEP = 5  # on each other Python, every fifth of the newest builds is tried
TRIES_FOR_A_MODULE = 3


@dataclass(frozen=True)
class Sighting:
    """A failure that is taken for the user's bug.

    Unless it is `sure`, it is an error that no older build is without. An `old` one is of none of the newest builds.
    """

    cell: Cell
    record: Record
    sure: bool = True
    old: bool = False


@dataclass
class Scout:
    """The search for a failure, which stops at the question's time limit. `tried` are its runs, in every family."""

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
        at_hand = [python for python in listed if family.channel or session.cache.interpreters.installed(python)]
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
            return [cell.build for cell in cells if family.is_python or backend.fits(cell)]
        except Unavailable:
            return []

    def look(
        self, family: Family, builds: Sequence[Build], pythons: Sequence[str], judge: Judge, *, described: bool
    ) -> Sighting | None:
        if family.is_python:  # all of them, since only one that passes makes it worth fetching more
            cells = [self._interpreter_cell(python) for python in sorted(pythons, key=python_order, reverse=True)]
            waves = hunt(range(len(cells)), lambda: False, len(cells), flaky=self.question.flaky)
            records = [record for wave in waves for record in self._measure(cells, wave)]
            picked = pick(records, judge, described=described)
            return Sighting(cells[picked.index], records[picked.index], picked.sure) if picked else None
        fallback, before = None, len(self.tried)
        for cells in self._sweeps(family, builds, pythons):
            never_passed = not any(record.outcome == "clean" for record in self.tried[before:])
            if fallback and never_passed:
                cells = cells[:1]  # it fails everywhere so far, and one run tells whether the interpreter matters
            if fallback and fallback.sure and cells and cells[0].python == pythons[0]:
                break
            found = self._sweep(cells, judge, described=described)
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
        cell = self.session.cells.make(self.repro, python, PYTHON, Build.of_python(""))
        return replace(cell, build=Build.of_python(self.session.backends.interpreter(cell).version))

    def _sweep(self, cells: list[Cell], judge: Judge, *, described: bool) -> Sighting | None:
        records: list[Record] = []

        def is_over() -> bool:
            found = pick(records, judge, described=described)
            return bool(found and found.sure) or _lacks_a_module(records) or self._is_out_of_time()

        for wave in hunt(range(len(cells)), is_over, self.session.local.jobs, flaky=self.question.flaky):
            records += self._measure(cells, wave)
        found = pick(records, judge, described=described, is_whole=True)
        if not found:
            return None
        return Sighting(cells[found.index], records[found.index], found.sure, found.index >= NEWEST and not described)

    def _is_out_of_time(self) -> bool:
        self.out_of_time = bool(self.tried) and time.monotonic() - self._started > self.question.seconds
        return self.out_of_time

    def _measure(self, cells: Sequence[Cell], wave: Round) -> list[Record]:
        """One record for each cell of the wave, in order, stored."""
        terminal, by_cell = self.session.terminal, {}
        requests = [(cells[position], repeat) for position, repeat in wave.requests.items()]
        with terminal.progress(None):
            for cell, record in self._run(requests):
                by_cell[id(cell)] = record
                if not record.filing.cached:
                    terminal.result(record, judged=bool(cell.repro.judging.kinds))
        records = [by_cell[id(cell)] for cell, _ in requests]
        self.tried += records
        return records

    def _run(self, requests: list[tuple[Cell, Repeat]]) -> Iterator[tuple[Cell, Record]]:
        """An earlier record will do, unless the bug is flaky."""
        local, keep = self.session.local, self.session.results.keep
        if self.question.flaky:
            for number, records in local.run(requests):
                yield requests[number][0], pool([keep(self.repro, record) for record in records])
        else:
            for cell, record in local.measure([cell for cell, _ in requests], 1):
                yield cell, keep(self.repro, record)


def _lacks_a_module(records: Sequence[Record]) -> bool:
    """Once the first few builds lack it, no other will bring it."""
    first = records[:TRIES_FOR_A_MODULE]
    return len(first) == TRIES_FOR_A_MODULE and all(record.verdict.obstacle == "not installed" for record in first)
