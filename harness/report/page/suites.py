"""The suites' part of the page. Its script draws the rows, and only those in view, since there may be thousands."""

from __future__ import annotations

from collections.abc import Sequence

from harness.analysis.suites.failures import description_of, label_of, passes, remark_on, word_of
from harness.analysis.suites.table import SuiteTable
from harness.model.records import OUTCOMES, Record
from harness.system.text import clip, printable

MOST_CHARACTERS = 2_000_000  # of all the tests' output together
LONGEST_OUTPUT = 6_000


def suites_document(tables: Sequence[SuiteTable]) -> list[dict[str, object]]:
    failing = sum(record.failed for table in tables for column in table.columns for record in column.records.values())
    limit = min(LONGEST_OUTPUT, MOST_CHARACTERS // max(1, failing))
    return [_table_document(table, limit) for table in tables]


def _table_document(table: SuiteTable, limit: int) -> dict[str, object]:
    """A row has, for each build, the place of its entry, or null. Cells that say the same share an entry."""
    entries: dict[tuple[str, ...], int] = {}

    def place_of(record: Record | None) -> int | None:
        return entries.setdefault(_entry(record, limit), len(entries)) if record else None

    return {
        "builds": [column.version for column in table.columns],
        "tests": list(map(printable, table.tests)),
        "rows": [[place_of(column.at(test)) for column in table.columns] for test in table.tests],
        "entries": list(entries),
    }


def _entry(record: Record, limit: int) -> tuple[str, ...]:
    """Its label, its colour, what it says, its output and its stack."""
    if passes(record) and not record.evidence.after:
        return "clean", "clean", "", "", ""
    word, kept = word_of(record), record.evidence
    style = word if word in (*OUTCOMES, "wrong") else record.outcome
    said = "; ".join(filter(None, [description_of(record), remark_on(record)]))
    output = "\n".join(filter(None, [kept.stderr, kept.stdout]))
    stack = "\n\n".join(filter(None, [kept.python_stack, kept.stack]))
    return label_of(record), style, printable(said), clip(output, 0, limit), clip(stack, limit, 0)
