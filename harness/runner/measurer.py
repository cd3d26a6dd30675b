"""The one operation: measure this cell."""

from __future__ import annotations

import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness.environments.interpreters import Interpreters
from harness.environments.locks import Locks
from harness.environments.manager import Environment, Environments
from harness.environments.tags import check_python, wheel_for
from harness.environments.uv import Uv
from harness.model.builds import Build, Interpreter, Lock, digest, minor_of
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.settings import Locations, Options
from harness.probe.launch import Trial
from harness.probe.verdict import REVISION
from harness.runner.observer import Observer, Repeat, no_verdict
from harness.sources import archive
from harness.sources.commits import installed_commit
from harness.store.views import newest, pool
from harness.system import machine
from harness.system.files import lock, read_json, write_json
from harness.system.text import Scrubber

RESOLVERS = 4


class Measurer:
    """Safe to share between threads. `earlier` records may be reused; `only_new` accepts any machine's."""

    def __init__(
        self, options: Options, locations: Locations, earlier: Sequence[Record] = (), *, only_new: bool = False
    ) -> None:
        self.cache = machine.cache_dir(options.cache_dir)
        self._cache_id = _cache_id(self.cache)
        self._options, self._locations = options, locations
        uv = Uv(self.cache, locations)
        self.interpreters = Interpreters(self.cache, uv)
        self.locks = Locks(self.cache, uv, fresh=options.fresh)
        self.environments = Environments(self.cache, uv, machine.cache_budget(options.cache_budget))
        self.observer = Observer(options, earlier)
        self._only_new = only_new
        self._background = ThreadPoolExecutor(RESOLVERS)
        self._earlier: dict[object, list[Record]] = defaultdict(list)
        self.learn(earlier)

    def learn(self, records: Sequence[Record]) -> None:
        for record in records:
            if record.has_verdict and not self._options.fresh:
                self._earlier[record.key].append(record)
                self._earlier[_portable_key(record)].append(record)

    def known(self, cell: Cell, runs: int = 1) -> Record | None:
        """What can be said with no download and no run: that the cell cannot exist, or a stored verdict."""
        base = blank_record(cell)
        try:
            interpreter = self.interpreters.find(cell.python)
            base = replace(base, python=interpreter.version)
            _check_possible(cell, interpreter)
            found = self._only_new and self._reusable(_portable_key(base), runs)
            if not found and (contents := self.locks.stored(cell, interpreter)):
                archived = not self._locations.archive or all(
                    (self._locations.archive / wheel.filename).is_file() for wheel in contents.wheels
                )
                found = archived and self._reusable(self._key(cell, interpreter, contents), runs)
        except Unavailable as cause:
            return no_verdict(base, cause, self._scrubber({}))
        except (Inconclusive, OSError):
            return None
        return found or None

    def measure(self, cell: Cell, runs: int = 1) -> Record:
        return self.known(cell, runs) or pool(self.run(cell, Repeat(runs), reuse=True))

    def run(self, cell: Cell, repeat: Repeat, *, reuse: bool = False) -> list[Record]:
        """One record for each distinct result. A failure of ours is a record too, so it stops no other cell."""
        if likely := self._likely_lock(cell):
            self.resolve_ahead(cell)
            records = self._run_with(likely, cell, repeat, reuse)
            with suppress(Unavailable, Inconclusive, OSError):
                if likely == self.lock_for(cell):
                    return records
        return self._run_with(None, cell, repeat, reuse)

    def _likely_lock(self, cell: Cell) -> Lock | None:
        """Lets a fresh run start while `resolve_ahead` is still asking the index. It counts only if that agrees."""
        with suppress(Unavailable, Inconclusive, OSError):
            interpreter = self.interpreters.find(cell.python)
            likely = None if self._locations.archive else self.locks.likely(cell, interpreter)
            return likely if likely and self.environments.is_built(interpreter, likely) else None
        return None

    def _run_with(self, contents: Lock | None, cell: Cell, repeat: Repeat, reuse: bool) -> list[Record]:
        base = blank_record(cell)
        try:
            interpreter = self.interpreters.find(cell.python)
            base = replace(base, python=interpreter.version)
            contents = contents or self.lock_for(cell)
            key = self._key(cell, interpreter, contents)
            if reuse and (found := self._reusable(key, repeat.least)):
                return [found]
            wheel = contents.wheels[0]
            base = replace(base, key=key, installed=contents.versions, wheel=wheel.filename, wheel_sha256=wheel.sha256)
            base = replace(base, resolved_as_of=contents.as_of, lock_note=contents.note)
            try:
                return self._run_in_environment(cell, interpreter, contents, base, repeat)
            except Inconclusive:
                self.locks.forget(cell, interpreter)
                raise
        except Exception as cause:
            return [no_verdict(base, cause, self._scrubber({}))]

    def ahead(self, work: Callable[[], object]) -> None:
        """Work that only saves later waiting. If it fails, whatever needs it fails again and says why."""
        self._background.submit(work)

    def resolve_ahead(self, cell: Cell) -> None:
        if not self._locations.archive:  # that would download, ahead of any need
            self.ahead(lambda: self.lock_for(cell))

    def lock_for(self, cell: Cell) -> Lock:
        """What the cell's environment holds. With an archive, every wheel is put there and taken from there."""
        interpreter = self.interpreters.find(cell.python)
        _check_possible(cell, interpreter)
        folder = self._locations.archive
        if folder is None:
            return self.locks.get(cell, interpreter)

        def kept(build: Build) -> Build:
            return replace(build, wheels=(archive.keep(wheel_for(build, interpreter), folder, self._locations),))

        cell = replace(cell, build=kept(cell.build), companions=tuple(map(kept, cell.companions)))
        contents = self.locks.get(cell, interpreter)
        return replace(contents, wheels=tuple(archive.keep(w, folder, self._locations) for w in contents.wheels))

    def _run_in_environment(
        self, cell: Cell, interpreter: Interpreter, contents: Lock, base: Record, repeat: Repeat
    ) -> list[Record]:
        with self.environments.shared(interpreter, contents) as environment:
            environment.warm_up()
            try:
                records = self._observe(cell, interpreter, environment, base, repeat)
            except (Unavailable, Inconclusive):
                if environment.still_intact():
                    raise
            else:
                if environment.still_intact():
                    return records
        # This repro, another one or an accident changed the files, so that result is void.
        records, started = [], time.monotonic()
        while repeat.remaining(len(records), any(r.failed for r in records), time.monotonic() - started):
            with self.environments.private(interpreter, contents) as environment:
                records += self._observe(cell, interpreter, environment, base, Repeat())
        return records

    def _observe(
        self, cell: Cell, interpreter: Interpreter, environment: Environment, base: Record, repeat: Repeat
    ) -> list[Record]:
        limit = self.observer.memory_limit
        trial = Trial(cell.repro, environment.python, cell.budget, limit, cell.workaround, cell.family.env)
        base = replace(base, commit=installed_commit(cell.family, environment.site_packages))
        paths = {interpreter.built_in: "<cpython>", **dict.fromkeys(interpreter.prefixes, "<python>")}
        paths[str(environment.root)] = "<env>"
        return self.observer.observe(trial, base, repeat, self._scrubber(paths))

    def _scrubber(self, paths: dict[str, str]) -> Scrubber:
        return Scrubber({str(self.cache): "<cache>", **paths}, self._locations.urls)

    def _key(self, cell: Cell, interpreter: Interpreter, contents: Lock) -> str:
        how = (cell.workaround, cell.extras, cell.held is None, cell.budget, cell.family.env, cell.build.package)
        return digest(cell.repro.digest, how, interpreter.identity, contents.identity, REVISION, self._cache_id)

    def _reusable(self, key: object, runs: int) -> Record | None:
        found = newest(self._earlier[key]) if key in self._earlier else None
        return replace(found, cached=True) if found and found.runs >= runs else None


def blank_record(cell: Cell) -> Record:
    return Record(
        repro=cell.repro.name,
        python=Path(cell.python).name,
        package=cell.build.package,
        version=cell.build.version,
        outcome="inconclusive",
        workaround=cell.workaround,
        extras=cell.extras,
        held=cell.held is not None,
        family=cell.family.name,
        era=cell.build.era,
        released=cell.build.released,
        yanked=cell.build.yanked,
        nightly=cell.build.nightly,
        platform=machine.platform_name(),
        system=machine.system_name(),
        budget=cell.budget,
        repro_digest=cell.repro.digest,
        code_digest=cell.repro.code_digest,
    )


def _check_possible(cell: Cell, interpreter: Interpreter) -> None:
    check_python(cell.repro, interpreter)
    for build in (cell.build, *cell.companions):
        wheel_for(build, interpreter)


def _portable_key(record: Record) -> object:
    cell = record.repro_digest, record.workaround, record.extras, record.package, record.version
    return cell, record.held, minor_of(record.python), record.platform


def _cache_id(cache: Path) -> str:
    """Ties records to the cache that made them, so that an empty cache measures everything for itself."""
    try:
        with lock(cache / "in-use" / "id"):
            if not read_json(cache / "id.json"):
                write_json(cache / "id.json", secrets.token_hex(16))
    except OSError as error:
        raise Inconclusive(f"cannot use the cache folder {cache}: {error.strerror}. See --cache-dir.") from None
    return str(read_json(cache / "id.json"))
