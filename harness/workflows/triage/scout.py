"""Looks for a build and a Python where a repro fails."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from harness.axes.question import Question
from harness.config.mentions import parse_python
from harness.judge import Judge
from harness.judge.failures import are_alike, fails_a_check
from harness.model.builds import Build
from harness.model.errors import Inconclusive, Unavailable
from harness.model.families import PYTHON, Family
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.model.versions import python_order
from harness.search.ends import hunt
from harness.search.line import Round
from harness.search.picking import NEWEST, pick, sample
from harness.search.refusals import next_in_turn, refusals_in, still_to_run
from harness.workflows.session import Session

OTHER_PYTHONS_STEP = 5  # on each other Python, every fifth of the newest builds is tried
TRIES_FOR_A_MODULE = 3
TRIES = Repeat(1, 20, seconds=5, until_failure=True)  # a flaky failure should not pass for none
SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


@dataclass(frozen=True)
class FirstFailure:
    """A failure that is taken for the user's bug.

    Unless it is `sure`, it is an error that no build is without. An `old` one is of none of the newest builds.
    One that `is_unlike_claim` is all that the reporter's version shows.
    """

    cell: Cell
    record: Record
    sure: bool = True
    old: bool = False
    is_unlike_claim: bool = False


@dataclass
class Scout:
    """The search for a failure, which stops at the question's time limit. `tried` are its runs, in every family.

    It runs no cell twice unless it is told to. While it `announces`, it shows each new kind of failure as it comes.
    """

    session: Session
    question: Question
    repro: Repro
    tried: list[Record] = field(default_factory=list)
    out_of_time: bool = False
    announces: bool = False
    _started: float = field(default_factory=time.monotonic)
    _measured: dict[tuple[Build, str], tuple[Cell, Record]] = field(default_factory=dict)

    @property
    def has_given_up(self) -> bool:
        """No build can help a script that no Python parses."""
        ran = [record for record in self.tried if record.has_verdict]
        return self.out_of_time or (bool(ran) and all(map(_is_syntax_error, ran)))

    def is_claimed(self, family: Family) -> bool:
        """Whether the versions in the repro's claim may be this family's."""
        package = self.repro.claim.package
        return not package or self.session.config.family_of(package).name == family.name

    def releases(self, history: Sequence[Build]) -> list[Build]:
        """Those that a bisection would search."""
        builds = [build for build in history if self.session.choices.pre or not build.prerelease] or list(history)
        plain = [build for build in builds if not build.variant]
        return plain or [build for build in builds if build.variant == builds[-1].variant]

    def cell(self, family: Family, build: Build, python: str) -> Cell:
        return self.session.cells.make(self.repro, python, family, build, self.question.features)

    def measure(self, cells: Sequence[Cell]) -> list[Record]:
        """One record for each, in order."""
        waves = hunt(range(len(cells)), lambda: False, len(cells), flaky=self.question.flaky)
        return [record for wave in waves for record in self._measure(cells, wave)]

    def try_again(self, cell: Cell, repeat: Repeat = TRIES) -> Record:
        """More runs of a cell, as one record. Stored ones will do if they were as many."""
        session = self.session
        with session.terminal.progress(None):
            ((_, records),) = session.local.run([(cell, repeat)], reuse=True)
        kept = [session.results.keep(self.repro, record) for record in records]
        self.tried += kept
        self._measured[cell.build, cell.python] = cell, pool(kept)
        return pool(kept)

    def examine(self) -> dict[str, Record]:
        """Seeks the pass of the failure that it saw first, if a compiler's. Gives its record, by its old id."""
        session, examined = self.session, {}
        for key, (cell, record) in self._measured.items():
            if cell.seeks_pass_of or record.evidence.examined or not record.failed or session.options.stacks == "never":
                continue
            session.terminal.say("Running it once more, to see in which pass it fails.")
            with suppress(Unavailable, Inconclusive), session.terminal.progress(None), session.terminal.under_way(cell):
                more = session.results.keep(self.repro, session.measurer.examine(cell, record))
                examined[record.filing.id] = pool([record, more])
                self._measured[key] = cell, examined[record.filing.id]
        self.tried = [examined.get(record.filing.id, record) for record in self.tried]
        return examined

    def run_again(self, record: Record) -> Record:
        """Two runs of the cell of a record that it has made."""
        cells = (
            cell for cell, own in self._measured.values() if (own.build, own.python) == (record.build, record.python)
        )
        return self.try_again(next(cells), Repeat(2))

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
    ) -> FirstFailure | None:
        if family.is_python:  # all of them, since only one that passes makes it worth fetching more
            cells = [self._interpreter_cell(python) for python in sorted(pythons, key=python_order, reverse=True)]
            records = self.measure(cells)
            picked = pick(records, judge, described=described, is_whole=True)
            return FirstFailure(cells[picked.index], records[picked.index], picked.sure) if picked else None
        fallback, before = None, len(self.tried)
        for cells in self._sweeps(family, builds, pythons):
            never_passed = not any(record.outcome == "clean" for record in self.tried[before:])
            if self.has_given_up and not self.out_of_time:
                cells = self._on_a_newer_python(cells)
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
        # A channel's tools are the same on every Python, and each environment of them takes a gigabyte.
        others = pythons[1:] if self.repro.imports or not family.channel else []
        sweeps += [(p, self.fitting(family, builds, p)[:NEWEST:OTHER_PYTHONS_STEP]) for p in others]
        sweeps += [(pythons[0], main)] if main != sample(main) else []
        for python, chosen in sweeps:
            yield [self.cell(family, build, python) for build in chosen]

    def _on_a_newer_python(self, cells: list[Cell]) -> list[Cell]:
        """After a SyntaxError, one run tells whether the syntax is only too new."""
        newest = max(python_order(record.python) for record in self.tried if record.has_verdict)
        return [cell for cell in cells[:1] if python_order(cell.python) > newest]

    def _interpreter_cell(self, python: str) -> Cell:
        cell = self.session.cells.make(self.repro, python, PYTHON, Build.of_python(""))
        return replace(cell, build=Build.of_python(self.session.backends.interpreter(cell).version))

    def _sweep(self, cells: list[Cell], judge: Judge, *, described: bool) -> FirstFailure | None:
        """In their order, but for builds that would only refuse the repro as those on both sides of them do."""
        records: dict[int, Record] = {}

        def is_over(ran: list[Record]) -> bool:
            found = pick(ran, judge, described=described)
            is_hopeless = _lacks_a_module(ran) or any(map(_is_syntax_error, ran))
            return bool(found and found.sure) or is_hopeless or self._is_out_of_time()

        may_not_parse = self.repro.language == "python" and parse_python(self.repro.source) is None
        width = 1 if may_not_parse else self.session.local.jobs
        while waiting := still_to_run(len(cells), records):
            if is_over([records[at] for at in sorted(records) if at < waiting[0]]):
                break
            wave = next_in_turn(waiting, refusals_in(records), width)
            records.update(zip(wave, self.measure([cells[at] for at in wave]), strict=True))
        positions = sorted(records)
        found = pick([records[at] for at in positions], judge, described=described, is_whole=True)
        if not found:
            return None
        position = positions[found.index]
        return FirstFailure(cells[position], records[position], found.sure, position >= NEWEST and not described)

    def _is_out_of_time(self) -> bool:
        self.out_of_time = bool(self.tried) and time.monotonic() - self._started > self.question.seconds
        return self.out_of_time

    def _measure(self, cells: Sequence[Cell], wave: Round) -> list[Record]:
        """One record for each cell of the wave, in order, stored."""
        terminal = self.session.terminal
        requests = [(cells[position], repeat) for position, repeat in wave.requests.items()]
        new = [(cell, repeat) for cell, repeat in requests if (cell.build, cell.python) not in self._measured]
        if len(new) == 1 and not self.tried:  # its finding is told before its pass is sought: see `examine`
            new = [(replace(cell, seeks_pass_of=()), repeat) for cell, repeat in new]
        with terminal.progress(None):
            for cell, record in self._run(new):
                if not record.filing.cached:
                    terminal.result(record, judged=bool(cell.repro.judging.kinds), wrong=fails_a_check(record))
                self._announce(record)
                self._measured[cell.build, cell.python] = cell, record
        self.tried += [self._measured[cell.build, cell.python][1] for cell, _ in new]
        return [self._measured[cell.build, cell.python][1] for cell, _ in requests]

    def _announce(self, record: Record) -> None:
        if not (self.announces and record.failed) or record.verdict.refusal:
            return
        if not any(are_alike(record, earlier) for _, earlier in self._measured.values()):
            self.session.terminal.show(f"Seen on {record.build}, Python {record.python}: {record.description}")

    def _run(self, requests: list[tuple[Cell, Repeat]]) -> Iterator[tuple[Cell, Record]]:
        """Stored runs will do, and so will one that lacked a module."""
        session, new = self.session, []
        for cell, repeat in requests:
            if lacking := [record for record in session.measurer.tried_before(cell) if record.verdict.obstacle]:
                yield cell, lacking[-1]
            else:
                new.append((cell, repeat))
        for number, records in session.local.run(new, reuse=True):
            yield new[number][0], pool([session.results.keep(self.repro, record) for record in records])


def _lacks_a_module(records: Sequence[Record]) -> bool:
    """Once the first few builds lack it, no other will bring it."""
    first = records[:TRIES_FOR_A_MODULE]
    return len(first) == TRIES_FOR_A_MODULE and all(record.verdict.obstacle == "not installed" for record in first)


def _is_syntax_error(record: Record) -> bool:
    """Of the repro's own. One in a package is that build's trouble."""
    return record.verdict.refusal and record.verdict.exception in SYNTAX_ERRORS
