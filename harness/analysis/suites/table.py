"""A suite's records as a table: a row for each test, and a column for each build."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from harness.analysis.groups import added_by_the_user, apart_from_its_build, grouped
from harness.analysis.suites.failures import fails, passes
from harness.model.records import KeptEvidence, Measures, Record, Verdict
from harness.model.suites import WHOLE_FOLDER
from harness.model.versions import minor_of, python_order
from harness.store.views import newest_per_cell


def holders(test: str) -> list[str]:
    """The ids of the classes, the file and the folders that hold a test, the nearest first."""
    path, *names = test.partition("[")[0].split("::")
    inside = ["::".join([path, *names[:depth]]) for depth in range(len(names))]
    parts = path.split("/")
    return [*reversed(inside), *("/".join(parts[:depth]) for depth in range(len(parts) - 1, 0, -1)), WHOLE_FOLDER]


def build_name(record: Record) -> str:
    """Its build's version, or a tree's folder."""
    return record.tree_name if record.is_tree else record.version or record.python


@dataclass(frozen=True)
class Column:
    """One build's records, by test. A file, or the whole suite, has a record only if it goes wrong by itself."""

    records: dict[str, Record]

    @cached_property
    def first(self) -> Record:
        return next(iter(self.records.values()))

    @property
    def version(self) -> str:
        return build_name(self.first)

    @property
    def title(self) -> str:
        return f"{self.first.package} {self.version}"

    @cached_property
    def has_answers(self) -> bool:
        return any(record.has_verdict or fails(record) for record in self.records.values())

    @cached_property
    def is_whole(self) -> bool:
        """False where a bisection has run only some of the tests."""
        return any(record.measures.suite_size for record in self.records.values()) or not self.has_answers

    @cached_property
    def holding(self) -> dict[str, Record]:
        """The files and folders that gave tests here, each with one of those."""
        return {outer: record for test, record in self.records.items() for outer in holders(test)}

    def at(self, test: str) -> Record | None:
        """A test shares the fate of a file that could not be collected. A file that could has passed."""
        if record := self.records.get(test):
            return record
        if inner := self.holding.get(test):
            passed = Verdict("clean")
            return replace(inner, repro=test, verdict=passed, evidence=KeptEvidence(), measures=Measures({"clean": 1}))
        for outer in holders(test):
            record = self.records.get(outer)
            if record and outer not in self.holding and not (passes(record) or record.verdict.phase == "exit"):
                return replace(record, repro=test)
        return None


@dataclass(frozen=True)
class SuiteTable:
    """One suite on one family's builds, oldest first. `setting` is all else that its columns have in common."""

    suite: str
    setting: str
    columns: Sequence[Column]

    @cached_property
    def tests(self) -> list[str]:
        """A file that could not be collected is no row, if its tests are known from another build."""
        rows: dict[str, None] = {}
        collected = {outer for column in self.columns for outer in column.holding}
        for column in self.columns:
            own = (test for test in column.records if test not in collected or test in column.holding)
            rows |= dict.fromkeys(own)
        return list(rows)

    @cached_property
    def flaky(self) -> dict[str, Record]:
        """The tests whose runs have disagreed on any build, each with the newest such record."""
        return {test: record for column in self.columns for test, record in column.records.items() if record.flaky}

    @property
    def title(self) -> str:
        name = "The tests in this folder" if self.suite == WHOLE_FOLDER else self.suite
        return f"{name} on {self.setting}"


def current_records(records: Sequence[Record]) -> list[Record]:
    """For each test and build, all its runs as one record. Those of a suite's earlier files are left out."""
    current = []
    for own in grouped(records, lambda record: record.variant.suite).values():
        code = own[-1].filing.code_digest
        current += newest_per_cell([record for record in own if record.filing.code_digest == code])
    return current


def tables_of(records: Iterable[Record]) -> list[SuiteTable]:
    """`records` have one for each test and build."""
    records = list(records)
    has_platforms = len({record.environment.platform for record in records}) > 1
    tables = []
    for (suite, *_), own in grouped(records, _table_key).items():
        builds = grouped(own, lambda record: (record.package, record.version, record.python)).values()
        columns = sorted(map(_column, builds), key=lambda column: (column.first.is_tree, column.first.order))
        tables.append(SuiteTable(suite, _setting(own[0], has_platforms=has_platforms), columns))
    return sorted(tables, key=lambda table: (table.suite, python_order(table.columns[0].first.python), table.setting))


def _column(records: list[Record]) -> Column:
    """That a build could not be had is out of date once its tests have run."""
    ran = [r for r in records if r.variant.test or r.has_verdict or r.measures.suite_size]
    return Column({record.repro: record for record in ran or records})


def _table_key(record: Record) -> tuple[str, object]:
    return record.variant.suite or "", apart_from_its_build(record)


def _setting(record: Record, *, has_platforms: bool) -> str:
    variant = f" +{record.build.variant}" if record.build.variant else ""
    added = added_by_the_user(record)
    extras = f" with {', '.join(added)}" if added else ""
    python = f", Python {minor_of(record.python)}" if record.on_python else ""
    platform = f", {record.environment.platform}" if has_platforms else ""
    return f"{record.family}{variant}{extras}{python}{platform}"
