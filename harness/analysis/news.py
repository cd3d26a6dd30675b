"""What a check has found that its baseline had not: new failures, and fixes. docs/watch.md has the rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from harness.analysis.groups import apart_from_its_build, grouped
from harness.analysis.suites.differences import Difference, kind_of
from harness.analysis.suites.failures import fails, failure_key, passes
from harness.analysis.suites.table import Column, SuiteTable, tables_of
from harness.judge import Judge
from harness.model.records import Record
from harness.model.versions import Order

T = TypeVar("T")


@dataclass
class News:
    """A check's findings, against a baseline. Only the `new` ones fail it.

    The baseline had the `known` failures too. Tests that have `stopped` were run there, and are not now.
    """

    new: list[Difference] = field(default_factory=list)
    fixed: list[Difference] = field(default_factory=list)
    stopped: list[Difference] = field(default_factory=list)
    known: list[Record] = field(default_factory=list)
    flaky: list[Record] = field(default_factory=list)


def _nearest_first(record: Record, others: Iterable[T], record_of: Callable[[T], Record]) -> list[T]:
    """Its own build, then the older ones from the newest down, and last the newer ones. Trees follow releases."""

    def age(other: Record) -> tuple[bool, str, Order]:
        return other.is_tree, other.filing.measured_at if other.is_tree else "", other.order

    by_age = sorted(others, key=lambda other: (age(record_of(other)), record_of(other).filing.measured_at))
    older = [other for other in by_age if record.is_tree or age(record_of(other)) <= age(record)]
    return [*older[::-1], *by_age[len(older) :]]


def news_of_repros(
    baseline: Sequence[Record], checked: Iterable[tuple[Record, Judge]], surprises: Callable[[Record], bool]
) -> News:
    """`baseline` has one record for each cell. `surprises` says whether a run goes against its repro's header."""
    measured = (record for record in baseline if record.has_verdict or record.measures.cut_short)
    earlier = grouped(measured, lambda record: (record.repro, apart_from_its_build(record)))
    news = News()
    for record, judge in checked:
        olds = _nearest_first(record, earlier.get((record.repro, apart_from_its_build(record)), ()), lambda old: old)
        old = olds[0] if olds else None
        old_failure = old if old and _goes_wrong(old, judge) else None
        if not _goes_wrong(record, judge):
            if old_failure and judge.rule(record).is_good and not old_failure.flaky:
                news.fixed.append(Difference(record.repro, "newly passes", old, record))
        elif not surprises(record):
            continue
        elif not old_failure:
            news.new.append(Difference(record.repro, "newly fails" if old else "new, and fails", old, record))
        elif (old_failure.failed or record.failed) and failure_key(old_failure) != failure_key(record):
            news.new.append(Difference(record.repro, "fails otherwise", old, record))
        else:
            news.known.append(record)
    return news


def _goes_wrong(record: Record, judge: Judge) -> bool:
    return record.failed or judge.shows_bug(record)


def news_of_tests(baseline: Sequence[Record], checked: Sequence[Record], *, sets_flaky_apart: bool = True) -> News:
    """Both have one record for each test and build."""
    columns = [column for table in tables_of(baseline) for column in table.columns if column.has_answers]
    news = News()
    for column in (column for table in tables_of(checked) for column in table.columns if column.has_answers):
        key = apart_from_its_build(column.first)
        comparable = [other for other in columns if apart_from_its_build(other.first) == key]
        _compare(column, _nearest_first(column.first, comparable, lambda other: other.first), news)
    if not sets_flaky_apart:
        news.new += [Difference(r.repro, "new, and fails", None, r) for r in news.flaky if not r.evidence.xfail]
        news.flaky.clear()
    return news


def unchecked_tests(checked: Sequence[Record], news: News) -> dict[str, str]:
    """What is no news only because it could not run, with the reason: a whole build, or a test that lacks something."""
    new, reasons = {each.test for each in news.new}, {}
    for column in (column for table in tables_of(checked) for column in table.columns):
        if not column.has_answers:
            reasons[f"{column.title} on Python {column.first.python}"] = column.first.verdict.reason or ""
        for test, record in column.records.items():
            if fails(record) and not record.failed and test not in new:
                reasons[test] = record.verdict.reason or ""
    return reasons


def _compare(column: Column, baselines: list[Column], news: News) -> None:
    """Each test with the nearest of the `baselines` on which it ran."""
    suite = column.first.variant.suite
    last = next((each for each in baselines if each.is_whole and each.first.variant.suite == suite), None)
    if last:  # less the tests that had been deleted by then
        code = max(last.records.values(), key=lambda record: record.filing.measured_at).filing.code_digest
        last = Column({test: record for test, record in last.records.items() if record.filing.code_digest == code})
    gone = [record for record in last.records.values() if not column.at(record.repro)] if last else []
    for test in SuiteTable("", "", [column, last] if last else [column]).tests:
        record = column.at(test)
        olds = (each.at(test) for each in baselines)
        old = next((each for each in olds if each and (passes(each) or fails(each))), None)
        kind = kind_of(old, record)
        if record and (record.flaky or (old and old.flaky and kind != "fails otherwise")):
            news.flaky += [record] if record.failed else []
        elif kind == "no longer runs":
            was_run = last and (there := last.at(test)) and there.has_verdict
            news.stopped += [Difference(test, kind, old, record, column.first)] if was_run else []
        elif kind == "newly passes":
            news.fixed.append(Difference(test, kind, old, record))
        elif record and kind and not (record.evidence.xfail or (not old and _failed_under_another_id(record, gone))):
            news.new.append(Difference(test, kind, old, record))
        elif record and record.failed:
            news.known.append(record)


def _failed_under_another_id(record: Record, gone: Iterable[Record]) -> bool:
    """A parameter that holds the version, say, gives the same test another id on each build."""
    function = record.repro.partition("[")[0]
    siblings = (other for other in gone if other.repro.partition("[")[0] == function and other.failed)
    return any(failure_key(other) == failure_key(record) for other in siblings)
