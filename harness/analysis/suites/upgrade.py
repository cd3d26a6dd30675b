"""The newest build on which nothing fails that passes today."""

from __future__ import annotations

from dataclasses import dataclass

from harness.analysis.suites.failures import fails, passes
from harness.analysis.suites.table import Column, SuiteTable


@dataclass(frozen=True)
class Upgrade:
    """How far a user can move from `today`. That is the `newest` too, if every later build breaks something.

    Of the tests that pass today, some may be `unrun` there, and some `flaky`. Later builds that are `unknown` were not
    seen to break a test, but gave too few answers.
    """

    today: Column
    newest: Column
    unrun: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    unknown: tuple[Column, ...] = ()


def upgrade_in(table: SuiteTable, today: Column | None = None) -> Upgrade | None:
    """`today` is by default the oldest build that ran. None if there is no later one, or if nothing passes today."""
    whole = [column for column in table.columns if column.is_whole]
    today = today or next((column for column in whole if column.has_answers), None)
    places = [place for place, column in enumerate(whole) if column is today]
    if not (today and places):
        return None
    later = [column for column in whole[places[0] + 1 :] if not column.first.publication.yanked]
    passing = [test for test in table.tests if (record := today.at(test)) and passes(record)]
    if not (later and passing):
        return None

    unknown: list[Column] = []
    for column in reversed(later):
        there = {test: column.at(test) for test in passing}
        failing = [test for test, record in there.items() if record and fails(record)]
        unrun = [test for test, record in there.items() if not (record and (passes(record) or fails(record)))]
        if any(not _is_flaky(test, column) for test in failing) or _fails_under_other_ids(unrun, today, column):
            continue
        if len(unrun) == len(passing) or any(r and r.outcome == "inconclusive" for r in there.values()):
            unknown.append(column)
            continue
        return Upgrade(today, column, tuple(unrun), tuple(failing), tuple(unknown[::-1]))
    return Upgrade(today, today, unknown=tuple(unknown[::-1]))


def _is_flaky(test: str, column: Column) -> bool:
    record = column.at(test)
    return bool(record and "clean" in record.measures.counts)


def _fails_under_other_ids(unrun: list[str], today: Column, column: Column) -> bool:
    """A parameter that holds the version, say, gives the same test another id on each build."""
    functions = {test.partition("[")[0] for test in unrun}
    renamed = (r for test, r in column.records.items() if test.partition("[")[0] in functions and not today.at(test))
    return any(record.failed and not record.flaky for record in renamed)
