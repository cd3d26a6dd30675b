"""A results folder: one append-only file of JSON lines for each run, so that no two writers ever meet."""

from __future__ import annotations

import os
import secrets
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from harness.model.bisections import Bisection
from harness.model.builds import Build
from harness.model.commits import Upstream
from harness.model.digests import digest
from harness.model.errors import BadInput, Inconclusive
from harness.model.records import History, Record
from harness.model.repros import Repro
from harness.store.codec import FORMAT, Entry, NewerFormat, decode, encode, is_of_a_suite
from harness.store.views import cell_key, newest_per_cell
from harness.system.files import write_atomic
from harness.system.text import Scrubber, is_text, now

KEPT_CHARACTERS = 20_000  # of a repro's other files, a longer one is kept by name alone


class Results:
    """All that a results folder holds, and the one file in it that this run appends to.

    `records` are oldest first. `repros` are by name and digest, and `warnings` name lines that could not be read.
    `upstreams` has the latest answer of the `upstream` command for each repro. `edited` are the records of the
    searches for a pass or a workaround. They say nothing about a build, so they are kept apart, and only to be reused.
    `tests` are the records of suites, which have tables of their own.
    """

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise BadInput(f"{folder} is a file, not a results folder.")
        self.folder = folder
        self.run = f"{now()[:19].replace(':', '').replace('-', '')}Z-{secrets.token_hex(4)}"
        self._start_empty()
        for path in sorted(folder.glob("*.jsonl")):
            self._take_file(path, _read(path, with_tests=True))
        self._put_in_order()

    def _start_empty(self) -> None:
        self.records: list[Record] = []
        self.edited: list[Record] = []
        self.tests: list[Record] = []
        self.repros: dict[tuple[str, str], Repro] = {}
        self.bisections: list[Bisection] = []
        self.upstreams: dict[str, Upstream] = {}
        self.warnings: list[str] = []
        self._builds: dict[str, dict[Build, Build]] = defaultdict(dict)
        self._ids: set[str] = set()
        self._noted: dict[str, Repro] = {}
        self._latest: dict[object, Record] = {}
        self._sizes: dict[str, int] = {}
        self._entries: list[Entry] = []

    @classmethod
    def existing(cls, folder: Path) -> Results:
        if not folder.exists():
            raise BadInput(f"there is no results folder {folder}.")
        return cls(folder)

    def including(self, folder: Path) -> Results:
        """A copy that has another folder's entries too. Not its `tests`, which are many and name no bug."""
        both = copy(self)
        both._start_empty()
        for entry in self._entries:
            both._take(entry)
        both._sizes |= self._sizes
        for path in sorted(folder.glob("*.jsonl")):
            if self._sizes.get(path.stem) != path.stat().st_size:  # or else it is a run that both folders have
                both._take_file(path, _included(path))
        both._put_in_order()
        return both

    def _put_in_order(self) -> None:
        for records in (self.records, self.tests):
            records.sort(key=lambda record: (record.filing.measured_at, record.filing.id))
        self._latest = {cell_key(record, record.python): record for record in self.records}
        self.bisections.sort(key=lambda bisection: bisection.measured_at)

    def history(self, family: str) -> list[Build]:
        return sorted(self._builds[family].values(), key=lambda build: build.order)

    def add(self, record: Record) -> Record:
        filing = replace(record.filing, run=self.run, id=secrets.token_hex(8), measured_at=now())
        record = replace(record, filing=filing)
        self._append(record)
        return record

    def keep(self, repro: Repro, record: Record) -> Record:
        """Adds a record, unless it is a stored one or says again why a cell cannot exist."""
        self.note_repro(repro)
        if record.filing.cached:
            return record
        last = self._latest.get(cell_key(record, record.python))
        says_it_again = last is not None and (last.verdict.reason, last.filing.code_digest) == (
            record.verdict.reason,
            record.filing.code_digest,
        )
        if record.outcome == "unavailable" and says_it_again:
            return record
        return self.add(record)

    def note_repro(self, repro: Repro) -> None:
        """Keeps a copy to show in reports, without this machine's paths. The one noted last is the current one."""
        noted = self._noted.get(repro.name)
        if not noted or noted.digest != repro.digest:
            self._append(replace(_shown(repro), noted_at=now()))

    def scripts(self) -> dict[str, str]:
        """The digest of each repro's current code: the one noted last, or failing that the one measured last."""
        measured = {record.repro: record.filing.code_digest for record in self.records}
        known = {(record.repro, record.filing.code_digest) for record in self.records}
        noted = {name: repro.code_digest for name, repro in self._noted.items() if repro.noted_at}
        return measured | {name: code for name, code in noted.items() if (name, code) in known}

    def repro(self, name: str, code_digest: str) -> Repro:
        """As it was last described."""
        noted = self._noted.get(name)
        if noted and noted.code_digest == code_digest:
            return noted
        versions = [repro for repro in self.repros.values() if (repro.name, repro.code_digest) == (name, code_digest)]
        if not versions:
            return Repro(name, name, "", code_digest)
        return max(reversed(versions), key=lambda repro: repro.noted_at)  # of equals, the one that was read last

    def newest(self) -> list[Record]:
        return newest_per_cell(self.records, scripts=self.scripts())

    def note_history(self, family: str, builds: Iterable[Build]) -> None:
        known = self._builds[family]
        news = tuple(build for build in builds if build not in known or known[build].yanked != build.yanked)
        if news:
            self._append(History(family, news))

    def add_bisection(self, bisection: Bisection) -> None:
        self._append(replace(bisection, measured_at=now()))

    def add_upstream(self, upstream: Upstream) -> None:
        self._append(replace(upstream, measured_at=now()))

    @property
    def fingerprint(self) -> str:
        """Of what was read and written here, which is less than the folder holds if another run is adding to it."""
        return digest(self._sizes)

    def _take_file(self, path: Path, file: _File) -> None:
        for entry in file.entries:
            self._take(entry)
        self.warnings += file.warnings
        self._sizes[path.stem] = file.size

    def _take(self, entry: Entry) -> None:
        self._entries.append(entry)
        match entry:
            case Record() if not entry.filing.id or entry.filing.id not in self._ids:
                self._ids.add(entry.filing.id)
                if entry.variant.suite:
                    self.tests.append(entry)
                else:
                    (self.edited if entry.is_edited else self.records).append(entry)
            case Repro():
                same_bytes = self.repros.get((entry.name, entry.digest))
                if same_bytes is None or entry.noted_at >= same_bytes.noted_at:
                    self.repros[entry.name, entry.digest] = entry
                current = self._noted.get(entry.name)
                if current is None or entry.noted_at >= current.noted_at:
                    self._noted[entry.name] = entry
            case History():
                self._builds[entry.family].update({build: build for build in entry.builds})
            case Bisection() if entry not in self.bisections:
                self.bisections.append(entry)
            case Upstream():
                earlier = self.upstreams.get(entry.repro)
                if earlier is None or entry.measured_at >= earlier.measured_at:
                    self.upstreams[entry.repro] = entry

    def _append(self, entry: Entry) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / f"{self.run}.jsonl").open("ab", buffering=0) as file:
                start, data = file.tell(), (encode(entry) + "\n").encode()
                try:
                    while data:
                        written = file.write(data)
                        data = data[written:]
                except OSError:  # as on a full disk, where half a line would spoil the next one too
                    os.truncate(file.fileno(), start)
                    raise
                self._sizes[self.run] = file.tell()
        except OSError as error:
            raise Inconclusive(
                f"cannot write to {self.folder}: {error.strerror}. What was measured before is kept; "
                "run the command again to finish."
            ) from None
        self._take(entry)


@dataclass(frozen=True)
class _File:
    """What was read from one run's file. `size` is in bytes."""

    entries: list[Entry]
    warnings: list[str]
    size: int


def _read(path: Path, *, with_tests: bool) -> _File:
    entries, warnings = [], []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.isspace() or (not with_tests and is_of_a_suite(line)):
                continue
            try:
                entries.append(decode(line))
            except NewerFormat as found:
                raise BadInput(
                    f"{path}:{number}: written in format {found}, and this release reads format "
                    f"{FORMAT}. Upgrade repro-matrix. Nothing was changed."
                ) from None
            except ValueError:
                warnings.append(f"{path}:{number}: passed over a damaged or cut-off line")
        return _File(entries, warnings, file.tell())


def read_ahead(folder: Path) -> None:
    """Does the slow part of `Results.including`, on any thread."""
    for path in folder.glob("*.jsonl"):
        _included(path)


def _included(path: Path) -> _File:
    stat = path.stat()
    return _read_once(path, stat.st_size, stat.st_ctime_ns)


@cache
def _read_once(path: Path, *unchanged: int) -> _File:
    """A triage asks for the bundled results at several of its steps."""
    return _read(path, with_tests=False)


def _shown(repro: Repro) -> Repro:
    scrub = Scrubber({})
    files = {
        name: scrub(text) if len(text) <= KEPT_CHARACTERS and is_text(text) else ""
        for name, text in repro.files.items()
    }
    return replace(
        repro,
        source=scrub(repro.source),
        requirements=tuple(map(scrub, repro.requirements)),
        command=tuple(map(scrub, repro.command)),
        arguments=tuple(map(scrub, repro.arguments)),
        files=files,
        notices=(),
    )


def merge(sources: list[Path], target: Path) -> list[str]:
    """Adds every entry of the sources to the target. Returns warnings about damaged lines."""
    warnings = [warning for source in sources for warning in Results.existing(source).warnings]
    Results(target)  # refuses a target in a newer format, before anything is written
    target.mkdir(parents=True, exist_ok=True)
    copies: dict[str, list[bytes]] = defaultdict(list)
    for folder in (target, *sources):
        for path in folder.glob("*.jsonl"):
            copies[path.name].append(path.read_bytes())
    for name, contents in copies.items():
        merged = _merged(contents)
        if not (target / name).exists() or (target / name).read_bytes() != merged:
            write_atomic(target / name, merged.decode(errors="replace"))
    return warnings


def _merged(copies: list[bytes]) -> bytes:
    """Each line of the copies of one run's file, once. The result does not depend on their order.

    Such copies mostly differ only in how far the run had got, and then the longest holds all the others.
    """
    longest, *shorter = sorted(copies, key=lambda content: (len(content), content), reverse=True)
    diverging = [other for other in shorter if not longest.startswith(other)]
    lines = b"\n".join([longest, *diverging]).splitlines()
    return b"".join(line + b"\n" for line in dict.fromkeys(lines) if line)
