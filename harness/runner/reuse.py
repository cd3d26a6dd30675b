"""When an earlier record can stand for a cell. docs/results.md gives the rule."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from harness.model.builds import Lock
from harness.model.digests import digest
from harness.model.records import EARLY, Record
from harness.model.repros import Cell, Repeat
from harness.model.settings import Options
from harness.model.spellings import renamed_flags
from harness.model.versions import minor_of
from harness.probe import file_check
from harness.probe.verdict import REVISION
from harness.store.views import newest_per_cell, standing


@dataclass(frozen=True)
class StoredTests:
    """The records that can stand for a suite's tests on one build. `all_tests` are known once it has run as a whole."""

    records: dict[str, Record] = field(default_factory=dict)
    all_tests: tuple[str, ...] = ()


class Reuse:
    """The earlier records, and which of them may stand for a cell.

    `cache_id` ties records to the cache that made them. With `only_new`, another cache's will do too.
    """

    def __init__(self, cache_id: str, earlier: Iterable[Record], options: Options) -> None:
        self._cache_id, self._options = cache_id, options
        self._earlier: dict[object, list[Record]] = defaultdict(list)
        self._stopped: dict[object, list[Record]] = defaultdict(list)
        self._tests: dict[object, list[Record]] = defaultdict(list)
        for record in () if options.fresh else earlier:
            if record.variant.suite:
                self.add_test(record)
            elif record.has_verdict:
                self._earlier[record.filing.key].append(record)
                self._earlier[_portable_key(record)].append(record)
            elif record.measures.cut_short in ("slow", EARLY) or record.verdict.obstacle == "not installed":
                self._stopped[record.filing.key].append(record)

    def add_test(self, record: Record) -> None:
        """One command may want a suite twice, as a check does that goes on to bisect."""
        for key in (record.filing.key, _portable_key(record), record.filing.repro_digest):
            self._tests[key].append(record)

    def key(self, cell: Cell, lock: Lock) -> str:
        how = (
            cell.variant.workaround,
            (*cell.variant.extras, *cell.variant.options),
            cell.held is None,
            cell.budget,
            cell.family.env | cell.env,
            cell.build.package,
        )
        confined = ("confined",) if self._options.confine or cell.confinement else ()
        environment = [lock.interpreter.identity, lock.identity]
        if "FileCheck" in cell.repro.tools:
            environment.append(file_check.identity())
        environment += (" ".join(row) for row in renamed_flags(cell))
        return digest(cell.repro.digest, how, *environment, REVISION, self._cache_id, *confined)

    def from_here(self, cell: Cell, lock: Lock, repeat: Repeat) -> Record | None:
        return self._find(self.key(cell, lock), cell, repeat)

    def without_a_verdict(self, cell: Cell, lock: Lock) -> list[Record]:
        """The runs that were stopped for taking long, or that lacked a module. Only a search has a use for them."""
        return [record.as_cached() for record in self._stopped.get(self.key(cell, lock), [])]

    def from_anywhere(self, cell: Cell, blank: Record, repeat: Repeat) -> Record | None:
        return self._find(_portable_key(blank), cell, repeat) if self._is_portable(cell, blank) else None

    def has_tests_of(self, cell: Cell) -> bool:
        return cell.repro.digest in self._tests

    def tests_from_here(self, cell: Cell, lock: Lock) -> StoredTests:
        return self._find_tests(self.key(cell, lock), cell)

    def tests_from_anywhere(self, cell: Cell, blank: Record) -> StoredTests:
        return self._find_tests(_portable_key(blank), cell) if self._is_portable(cell, blank) else StoredTests()

    def _is_portable(self, cell: Cell, blank: Record) -> bool:
        return self._options.only_new and cell.python == minor_of(blank.python)  # no patch release was asked for

    def _find_tests(self, key: object, cell: Cell) -> StoredTests:
        """That a test was skipped stands too. A run that was stopped as it stored them does not list them all."""
        earlier = self._tests.get(key, [])
        usable = (r for r in newest_per_cell(earlier) if r.outcome != "inconclusive" and self._is_enough(r, cell))
        listed = [record for record in earlier if record.measures.suite_size]
        tests = tuple(dict.fromkeys(record.repro for record in listed if record.filing.run == listed[-1].filing.run))
        is_whole = listed and len(tests) == listed[-1].measures.suite_size
        return StoredTests({record.repro: record.as_cached() for record in usable}, tests if is_whole else ())

    def _find(self, key: object, cell: Cell, repeat: Repeat) -> Record | None:
        found = standing(self._earlier[key]) if key in self._earlier else None
        return found.as_cached() if found and repeat.is_met_by(found) and self._is_enough(found, cell) else None

    def _is_enough(self, record: Record, cell: Cell) -> bool:
        """Whether it holds the evidence that is now asked for."""
        if record.evidence.clipped and not all(
            pattern in (*record.evidence.matched, *record.evidence.missed) for pattern in cell.patterns
        ):
            return False
        if not record.failed or record.is_edited or self._options.stacks == "never":
            return True
        if record.evidence.missing_tool and shutil.which(record.evidence.missing_tool):
            return False
        lacks_stack = record.outcome != "error" and not record.evidence.stack_source
        lacks_pass = bool(cell.repro.compilers) and record.outcome in cell.seeks_pass_of
        return record.evidence.examined or not (lacks_stack or lacks_pass)


def _portable_key(record: Record) -> object:
    cell = record.filing.repro_digest, record.variant.workaround, record.variant.asked, record.package, record.version
    return cell, record.environment.held, minor_of(record.python), record.environment.platform, record.filing.revision
