"""The one operation: measure this cell. Resolve a lock, open its environment, run, investigate."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from harness.environments.backend import Backend, Environment
from harness.environments.backends import Backends
from harness.environments.cache import Cache
from harness.environments.existing import Existing
from harness.history.refs import installed_commit
from harness.model.builds import Lock
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.model.settings import Options
from harness.model.spellings import Respelled, renamed_flags, respelled
from harness.model.suites import SuiteCell
from harness.probe.launch import RunSpec
from harness.probe.opening import listening
from harness.runner.capacity import Capacity
from harness.runner.investigate import Investigator
from harness.runner.recording import blank_record, no_verdict, with_lock, with_run, with_time_up
from harness.runner.reuse import Reuse
from harness.runner.run import Runner, with_repro
from harness.runner.shadowing import without_source_of_builds
from harness.runner.tests import SuiteRun
from harness.system.text import Scrubber, now


@dataclass(frozen=True)
class Measurer:
    """Measures cells. Safe to share between threads. `places` and `urls` are kept out of its records."""

    backend: Backend
    runner: Runner
    investigator: Investigator
    reuse: Reuse | None = None
    places: dict[str, str] = field(default_factory=dict)
    urls: Sequence[str] = ()

    @classmethod
    def installing(
        cls, options: Options, cache: Cache, backend: Backends, capacity: Capacity, earlier: Sequence[Record]
    ) -> Measurer:
        """Builds each cell's environment in the cache. `earlier` records may be reused."""
        return cls(
            backend,
            Runner(capacity, options),
            Investigator(capacity, options.stacks),
            Reuse(cache.claim(), earlier, options),
            {str(cache.folder): "<cache>"},
            cache.locations.urls,
        )

    @classmethod
    def within(cls, existing: Existing, options: Options, capacity: Capacity) -> Measurer:
        return cls(existing, Runner(capacity, options), Investigator(capacity, options.stacks))

    def known(self, cell: Cell, runs: int = 1) -> Record | None:
        """What can be said with no download and no run: that the cell cannot exist, or a stored verdict."""
        if self.reuse is None:
            return None
        base = blank_record(cell)
        try:
            base = replace(base, python=self.backend.interpreter(cell).version)
            self.backend.check(cell)
            found = self.reuse.from_anywhere(cell, base, Repeat(runs))
            if not found and (lock := self.backend.stored(cell)):
                found = self.reuse.from_here(cell, lock, Repeat(runs))
        except Unavailable as cause:
            return no_verdict(base, cause, self.scrubber())
        except (Inconclusive, OSError):
            return None
        return found

    def tried_before(self, cell: Cell) -> list[Record]:
        """The stored runs of a cell that reached no verdict, and would end in the same way again."""
        with suppress(Unavailable, Inconclusive, OSError):
            if self.reuse and (lock := self.backend.stored(cell)):
                return self.reuse.without_a_verdict(cell, lock)
        return []

    def measure(self, cell: Cell, runs: int = 1) -> Record:
        return self.known(cell, runs) or pool(self.run(cell, Repeat(runs), reuse=True))

    def run(self, cell: Cell, repeat: Repeat, lock: Lock | None = None, *, reuse: bool = False) -> list[Record]:
        """One record for each distinct result, or for each test of a suite.

        A failure of ours is a record too, so it stops no other cell.
        """
        base = blank_record(cell)
        base = replace(base, filing=replace(base.filing, measured_at=now()))
        try:
            base = replace(base, python=self.backend.interpreter(cell).version)
            lock = lock or self.backend.resolve(cell)
            base = with_lock(base, cell, lock)
            if self.reuse:
                if reuse and (found := self.reuse.from_here(cell, lock, repeat)):
                    return [found]
                base = replace(base, filing=replace(base.filing, key=self.reuse.key(cell, lock)))
            try:
                records = self._run_shared(cell, lock, base, repeat) or self._run_private(cell, lock, base, repeat)
                return with_time_up(records, repeat)
            except Inconclusive:
                self.backend.doubt(cell)
                raise
        except Exception as cause:
            return [no_verdict(base, cause, self.scrubber())]

    def examine(self, cell: Cell, failure: Record) -> Record:
        """A compiler's failure with the pass that was not sought at first. It is a record of no runs of its own."""
        with self.backend.open(self.backend.resolve(cell)) as environment:
            spec = _as_run(self.runner.spec_for(cell, environment), failure.evidence.respelled)
            examined = self.investigator.with_pass(spec, failure, self.scrubber(environment))
        measures = replace(examined.measures, counts={}, timings=(), peaks_mb=())
        return replace(examined, measures=measures).as_cached(False)

    def scrubber(self, environment: Environment | None = None) -> Scrubber:
        return Scrubber(self.places | (environment.places if environment else {}), self.urls)

    def _run_shared(self, cell: Cell, lock: Lock, base: Record, repeat: Repeat) -> list[Record] | None:
        """None if this repro, another one or an accident changed the files, which voids the result."""
        with self.backend.open(lock) as environment:
            try:
                records = self._observe(cell, environment, base, repeat)
            except (Unavailable, Inconclusive):
                if environment.still_intact():
                    raise
                return None
            return records if environment.still_intact() else None

    def _run_private(self, cell: Cell, lock: Lock, base: Record, repeat: Repeat) -> list[Record]:
        if isinstance(cell, SuiteCell):
            with self.backend.open(lock, private=True) as environment:
                return self._observe(cell, environment, base, repeat)
        records: list[Record] = []
        started = time.monotonic()
        while repeat.remaining(len(records), any(r.failed for r in records), time.monotonic() - started):
            with self.backend.open(lock, private=True) as environment:
                records += self._observe(cell, environment, base, Repeat())
        return records

    def _observe(self, cell: Cell, environment: Environment, base: Record, repeat: Repeat) -> list[Record]:
        spec, scrub = self.runner.spec_for(cell, environment), self.scrubber(environment)
        if environment.site_packages:
            commit = installed_commit(cell.family, environment.site_packages)
            base = replace(base, publication=replace(base.publication, commit=commit))
        if isinstance(cell, SuiteCell):
            spec = without_source_of_builds(cell, spec)
            return SuiteRun(cell, spec, base, self.runner, self.investigator, scrub).records(repeat.least)
        with listening(environment.site_packages, cell.listened_to) as unopened_so_far:
            runs, unopened = self.runner.repeat(spec, repeat, scrub, renamed_flags(cell)), unopened_so_far()
        records = []
        for run in runs:
            as_run = _as_run(spec, run.respelled)
            record = with_run(base, run, scrub)
            record = replace(record, evidence=replace(record.evidence, unopened=unopened))
            records.append(self.investigator.investigate(as_run, record, scrub, seeks_pass_of=cell.seeks_pass_of))
        return records


def _as_run(spec: RunSpec, pairs: Respelled) -> RunSpec:
    return with_repro(spec, respelled(spec.repro, pairs), is_edited=bool(pairs))
