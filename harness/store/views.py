"""Which records speak for a cell. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter

from harness.judge.hangs import spins
from harness.model.records import Record, pool
from harness.model.versions import minor_of, python_order

CellKey = tuple[object, ...]


def python_labeller(records: Iterable[Record]) -> Callable[[Record], str]:
    """Names a record's Python by its minor version, unless one repro was measured on two Pythons of that version."""
    seen: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for record in records:
        if record.has_verdict and record.on_python and not record.environment.held:
            seen[record.repro, record.environment.platform, minor_of(record.python)].add(record.python)
    split = {minor for (_, _, minor), versions in seen.items() if len(versions) > 1}

    def label(record: Record) -> str:
        minor = minor_of(record.python)
        return record.python if record.on_python and minor in split else minor

    return label


def cell_key(record: Record, python: str) -> CellKey:
    return (
        record.repro,
        record.variant.workaround,
        record.variant.asked,
        python,
        record.package,
        record.version,
        record.environment.platform,
    )


def standing(records: Sequence[Record]) -> Record:
    """The last of one cell's records, pooled with every earlier one of the same script and environment."""
    last = records[-1]
    if last.measures.cut_short:
        return pool(
            [
                record
                for record in records
                if record.measures.cut_short and record.environment.setup == last.environment.setup
            ]
        )
    if not last.has_verdict:
        return pool(
            [
                record
                for record in records
                if (record.filing.run, record.filing.key) == (last.filing.run, last.filing.key)
            ]
        )
    return pool([record for record in records if _still_counts(record, last)])


def _still_counts(earlier: Record, last: Record) -> bool:
    if spins(earlier) and (earlier.measures.budget or 0) < (last.measures.budget or 0):
        return False  # it may only have been slow
    if earlier.filing.revision < last.filing.revision and earlier.outcome == last.outcome:
        return False  # the later rules describe it better
    before, now = earlier.environment.setup, last.environment.setup
    if before and now and before != now:
        return False
    same = attrgetter("filing.code_digest", "python", "environment.installed", "environment.wheel_sha256")
    return earlier.has_verdict and bool(same(earlier) == same(last))


def newest_per_cell(
    records: Sequence[Record], *, keep_verdicts: bool = True, scripts: Mapping[str, str] | None = None
) -> list[Record]:
    """With `keep_verdicts`, a later try that reached no verdict does not hide an earlier verdict.

    `scripts` gives each repro's current code, whose records come before any later ones of another version of it.
    """
    label = python_labeller(records)
    cells: dict[CellKey, list[Record]] = defaultdict(list)
    for record in records:
        if not record.environment.held:
            cells[cell_key(record, label(record))].append(record)
    newest = []
    for tries in cells.values():
        current_code = (scripts or {}).get(tries[0].repro)
        counted = [record for record in tries if record.filing.code_digest == current_code] or tries
        if keep_verdicts:
            counted = _verdicts(counted) or counted
        newest.append(standing(counted))
    return newest


def _verdicts(tries: list[Record]) -> list[Record]:
    """The tries of the last one's code that reached a verdict, or were stopped at a limit."""
    last = tries[-1]
    verdicts = [
        record
        for record in tries
        if (record.has_verdict or record.measures.cut_short) and record.filing.code_digest == last.filing.code_digest
    ]
    if last.verdict.obstacle == "not installed":
        # Earlier rules took a missing import for an error, and the last run shows that it was none.
        return [record for record in verdicts if record.outcome != "error"]
    return verdicts


def in_table_order(records: Iterable[Record]) -> list[Record]:
    def place(r: Record) -> tuple[object, ...]:
        return (
            r.repro,
            r.variant.workaround or "",
            r.variant.extras,
            r.environment.platform,
            r.family or "",
            r.order,
            python_order(r.python),
        )

    return sorted(records, key=place)
