"""Which records speak for a cell. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from harness.model.builds import minor_of
from harness.model.records import Record, pool

CellKey = tuple[object, ...]


def python_labeller(records: Iterable[Record]) -> Callable[[Record], str]:
    """Names a record's Python by its minor version, unless one run measured two Pythons of that version."""
    seen: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for record in records:
        if record.has_verdict:
            seen[record.run, record.platform, minor_of(record.python)].add(record.python)
    split = {minor for (_, _, minor), versions in seen.items() if len(versions) > 1}
    return lambda record: record.python if minor_of(record.python) in split else minor_of(record.python)


def cell_key(record: Record, python: str) -> CellKey:
    return (record.repro, record.workaround, record.extras, python, record.package, record.version, record.platform)


def newest(records: Sequence[Record]) -> Record:
    """The last of one cell's records, pooled with the repeats that the same run made of it."""
    last = records[-1]
    return pool([record for record in records if (record.run, record.key) == (last.run, last.key)])


def newest_per_cell(records: Sequence[Record], *, keep_verdicts: bool = True) -> list[Record]:
    """With `keep_verdicts`, a later try that reached no verdict does not hide an earlier verdict."""
    label = python_labeller(records)
    cells: dict[CellKey, list[Record]] = defaultdict(list)
    for record in records:
        if not record.held:
            cells[cell_key(record, label(record))].append(record)
    if keep_verdicts:
        cells = {key: _verdicts(tries) or tries for key, tries in cells.items()}
    return [newest(tries) for tries in cells.values()]


def _verdicts(tries: list[Record]) -> list[Record]:
    return [record for record in tries if record.has_verdict and record.code_digest == tries[-1].code_digest]
