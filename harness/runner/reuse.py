"""When an earlier record can stand for a cell. docs/results.md gives the rule."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Iterable

from harness.model.builds import Lock, digest, minor_of
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.settings import Options
from harness.model.spellings import renamed_flags
from harness.probe import file_check
from harness.probe.verdict import REVISION
from harness.store.views import standing


class Reuse:
    """The earlier records, and which of them may stand for a cell.

    `cache_id` ties records to the cache that made them. With `only_new`, another cache's will do too.
    """

    def __init__(self, cache_id: str, earlier: Iterable[Record], options: Options) -> None:
        self._cache_id, self._options = cache_id, options
        self._earlier: dict[object, list[Record]] = defaultdict(list)
        for record in () if options.fresh else earlier:
            if record.has_verdict:
                self._earlier[record.filing.key].append(record)
                self._earlier[_portable_key(record)].append(record)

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

    def from_here(self, cell: Cell, lock: Lock, runs: int) -> Record | None:
        return self._find(self.key(cell, lock), cell, runs)

    def from_anywhere(self, cell: Cell, blank: Record, runs: int) -> Record | None:
        is_portable = self._options.only_new and cell.python == minor_of(blank.python)  # no patch release was asked for
        return self._find(_portable_key(blank), cell, runs) if is_portable else None

    def _find(self, key: object, cell: Cell, runs: int) -> Record | None:
        found = standing(self._earlier[key]) if key in self._earlier else None
        return found.as_cached() if found and found.runs >= runs and self._is_enough(found, cell) else None

    def _is_enough(self, record: Record, cell: Cell) -> bool:
        """Whether it holds the evidence that is now asked for."""
        if record.evidence.clipped and not all(
            pattern in (*record.evidence.matched, *record.evidence.missed) for pattern in cell.patterns
        ):
            return False
        if not record.failed or record.is_experiment or self._options.stacks == "never":
            return True
        could_have_more = record.outcome != "error" or bool(cell.repro.compilers)
        tool_has_come = record.evidence.missing_tool and shutil.which(record.evidence.missing_tool)
        return not (could_have_more and (tool_has_come or not record.evidence.examined))


def _portable_key(record: Record) -> object:
    cell = record.filing.repro_digest, record.variant.workaround, record.variant.asked, record.package, record.version
    return cell, record.environment.held, minor_of(record.python), record.environment.platform, record.filing.revision
