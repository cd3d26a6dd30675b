"""What differs from one build to the next, with the tests that differ in the same way as one group."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from harness.analysis.suites.failures import description_of, fails, failure_key, passes
from harness.analysis.suites.table import Column, SuiteTable
from harness.model.records import Record

Kind = Literal["newly fails", "newly passes", "fails otherwise", "new, and fails", "no longer runs"]
KINDS: tuple[Kind, ...] = ("newly fails", "fails otherwise", "new, and fails", "newly passes", "no longer runs")


@dataclass(frozen=True)
class Difference:
    """One test on two builds. A build that lacks the test has no record, and is known by another one `on` it."""

    test: str
    kind: Kind
    old: Record | None
    new: Record | None
    on: Record | None = None

    @property
    def sides(self) -> list[Record]:
        return [record for record in (self.old, self.new) if record]

    @property
    def has_two_sides(self) -> bool:
        """Whether it ran on both builds, so that there is an edge between them."""
        return self.kind in ("newly fails", "newly passes", "fails otherwise")

    @property
    def shown(self) -> Record | None:
        """The record that says what the difference is."""
        return self.old if self.kind == "newly passes" else self.new

    @property
    def key(self) -> object:
        """Equal for tests that differ in the same way."""
        return self.kind, self.shown and failure_key(self.shown)

    @property
    def description(self) -> str:
        if not self.shown:
            return "this build has no test of that id"
        now = description_of(self.shown, worked_before=self.kind in ("newly fails", "fails otherwise"))
        if self.kind == "fails otherwise" and self.old:
            return f"{now} (it was {description_of(self.old)})"
        return f"it was {now}" if self.kind == "newly passes" else now


@dataclass(frozen=True)
class Step:
    """The differences between a build and the one before it."""

    old: Column
    new: Column
    groups: list[list[Difference]]

    def count(self, kind: Kind) -> int:
        return sum(len(group) for group in self.groups if group[0].kind == kind)


def kind_of(old: Record | None, new: Record | None) -> Kind | None:
    """None if nothing differs, or if that is not known."""
    if new and fails(new):
        if old and fails(old):
            return "fails otherwise" if failure_key(old) != failure_key(new) else None
        if old and passes(old):
            return "newly fails"
        return "new, and fails" if new.failed and not (old and old.outcome == "inconclusive") else None
    if new and passes(new):
        return "newly passes" if old and fails(old) else None
    has_run = old and old.has_verdict
    return "no longer runs" if has_run and not (new and new.outcome == "inconclusive") else None


def differences_between(old: Column, new: Column) -> list[Difference]:
    pairs = ((test, old.at(test), new.at(test)) for test in SuiteTable("", "", [old, new]).tests)
    return [Difference(test, kind, before, now) for test, before, now in pairs if (kind := kind_of(before, now))]


def in_groups(differences: Iterable[Difference]) -> list[list[Difference]]:
    """By kind, and the largest of a kind first."""
    groups: dict[object, list[Difference]] = defaultdict(list)
    for difference in differences:
        groups[difference.key].append(difference)
    return sorted(groups.values(), key=lambda group: (KINDS.index(group[0].kind), -len(group)))


def steps_of(table: SuiteTable) -> list[Step]:
    """Each test is compared with the last build on which it ran. Flaky tests are left out."""
    columns = [column for column in table.columns if column.has_answers]
    found: dict[tuple[int, int], list[Difference]] = defaultdict(list)
    for test in table.tests:
        if test in table.flaky:
            continue
        last: tuple[int, Record | None] | None = None
        is_gone = False
        for place, column in enumerate(columns):
            record = column.at(test)
            if not (record or column.is_whole):
                continue
            kind = kind_of(last[1], record) if last else None
            if last and kind and not (is_gone and kind == "no longer runs"):
                found[last[0], place].append(Difference(test, kind, last[1], record))
            is_gone = kind == "no longer runs"
            if _has_run(record) or not (last and _has_run(last[1])):
                last = place, record
    in_order = sorted(found, key=lambda places: places[::-1])
    return [Step(columns[old], columns[new], in_groups(found[old, new])) for old, new in in_order]


def _has_run(record: Record | None) -> bool:
    return bool(record and (passes(record) or fails(record)))


def steady_failures(table: SuiteTable, steps: Iterable[Step]) -> list[list[Record]]:
    """The tests that fail alike wherever they run, by failure. Each record is of the newest such build."""
    passed_over = {each.test for step in steps for group in step.groups for each in group} | table.flaky.keys()
    groups: dict[object, list[Record]] = defaultdict(list)
    for test in table.tests:
        records = (column.at(test) for column in reversed(table.columns) if test not in passed_over)
        if (record := next(filter(_has_run, records), None)) and fails(record):
            groups[failure_key(record)].append(record)
    return sorted(groups.values(), key=len, reverse=True)
