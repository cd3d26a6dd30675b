"""When an earlier record can stand for a cell. docs/results.md gives the rule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from harness.model.builds import Lock, digest, minor_of
from harness.model.records import Record
from harness.model.repros import Cell
from harness.probe.verdict import REVISION
from harness.store.views import newest


class Reuse:
    """`cache_id` ties records to the cache that made them. With `any_machine`, another cache's will do too."""

    def __init__(self, cache_id: str, earlier: Iterable[Record] = (), *, any_machine: bool = False) -> None:
        self._cache_id, self._any_machine = cache_id, any_machine
        self._earlier: dict[object, list[Record]] = defaultdict(list)
        for record in earlier:
            if record.has_verdict:
                self._earlier[record.key].append(record)
                self._earlier[_portable_key(record)].append(record)

    def key(self, cell: Cell, lock: Lock) -> str:
        how = (cell.workaround, cell.extras, cell.held is None, cell.budget, cell.family.env, cell.build.package)
        return digest(cell.repro.digest, how, lock.interpreter.identity, lock.identity, REVISION, self._cache_id)

    def from_here(self, cell: Cell, lock: Lock, runs: int) -> Record | None:
        return self._find(self.key(cell, lock), runs)

    def from_anywhere(self, blank: Record, runs: int) -> Record | None:
        return self._find(_portable_key(blank), runs) if self._any_machine else None

    def _find(self, key: object, runs: int) -> Record | None:
        found = newest(self._earlier[key]) if key in self._earlier else None
        return replace(found, cached=True) if found and found.runs >= runs else None


def _portable_key(record: Record) -> object:
    cell = record.repro_digest, record.workaround, record.extras, record.package, record.version
    return cell, record.held, minor_of(record.python), record.platform
