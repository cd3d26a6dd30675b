"""The newest records of a set of results, arranged by bug, repro and family, with what each group shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from harness.analysis.findings import Finding, conclude
from harness.analysis.groups import builds_of, grouped, pythons_of
from harness.analysis.suites.failures import fields_of_test
from harness.analysis.symptoms import Symptoms, fields_of
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.versions import python_order
from harness.store.codec import Fields
from harness.store.views import cell_key, python_labeller
from harness.system.text import count


class StoredResults(Protocol):
    """What is read of a results folder, once it is in memory. `store.results.Results` is one."""

    records: list[Record]
    tests: list[Record]

    def newest(self) -> list[Record]: ...
    def scripts(self) -> dict[str, str]: ...
    def repro(self, name: str, code_digest: str) -> Repro: ...
    def history(self, family: str) -> list[Build]: ...


@dataclass(frozen=True)
class Workaround:
    """One of a repro's workarounds, and how it fared in the cells where the bug shows."""

    summary: str
    repro: str
    name: str
    passed: int
    tried: int
    where: str

    @property
    def always_works(self) -> bool:
        return self.passed == self.tried

    @property
    def verdict(self) -> str:
        cells = count(self.tried, "bad cell")
        if self.always_works:
            return f"works in {self.tried} of {cells}"
        if self.passed:
            return f"works in only {self.passed} of {cells}"
        return f"fails in {self.tried} of {cells}"


@dataclass(frozen=True)
class Topic:
    """A repro, or a bug that several repros show. Findings are by setting: family, variant, extras and platform."""

    title: str
    repros: list[Repro]
    records: list[Record]
    findings: dict[str, Finding]
    workarounds: list[Workaround]

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(link for repro in self.repros for link in repro.links))


class Overview:
    """The conclusions from all results, or from the cells that `only` these records are of.

    A cell counts all its runs so far. `python` gives the name of a record's column, and `pythons` are the columns.
    """

    def __init__(self, results: StoredResults, only: Sequence[Record] | None = None) -> None:
        self.results = results
        self._is_whole = only is None
        self.records = results.newest() if only is None else _with_earlier_runs(only, results.newest())
        self.python = python_labeller(results.records if only is None else only)
        self.pythons = sorted(set(map(self.python, self.records)), key=python_order)
        in_time_order = sorted(self.records, key=lambda record: record.filing.measured_at)
        self._trees = {(r.family, r.tree_name): r.version for r in in_time_order if r.is_tree}
        self._platforms = {record.environment.platform for record in self.records}
        self._by_repro = grouped(self.records, lambda record: record.repro)
        self._held = grouped(
            (record for record in results.records if record.environment.held), lambda record: record.repro
        )
        scripts = results.scripts()
        self.repros: dict[str, Repro] = {}
        for name in sorted(self._by_repro):
            code_digest = scripts.get(name, self._by_repro[name][-1].filing.code_digest)
            self.repros[name] = results.repro(name, code_digest)
        self.symptoms = Symptoms(self.repros, self.records)

    @cached_property
    def whole(self) -> Overview:
        """The overview of all the results."""
        return self if self._is_whole else Overview(self.results)

    def title(self, record: Record) -> str:
        """Of the bug that the record's repro is about."""
        return self.repros[record.repro].title

    def fields(self, record: Record) -> Fields:
        """Of any of the results' records, even of a suite's test, or of a repro that has no cell in a table."""
        if record.variant.suite:
            return fields_of_test(record)
        if record.repro in self.repros:
            return self.symptoms.fields(record)
        return fields_of(self.results.repro(record.repro, record.filing.code_digest), [record])[0]

    def setting(self, record: Record) -> str:
        """The record's family, with whatever else keeps it from being compared with that family's other records."""
        extras = f" with {', '.join(record.variant.asked)}" if record.variant.asked else ""
        platform = f" on {record.environment.platform}" if len(self._platforms) > 1 else ""
        variant = f" +{record.build.variant}" if record.build.variant else ""
        return f"{record.family}{variant}{extras}{platform}"

    @cached_property
    def by_repro(self) -> list[Topic]:
        return [self._topic(name, [repro]) for name, repro in self.repros.items()]

    @cached_property
    def by_bug(self) -> list[Topic]:
        """Those that show in the most repros, and then cells, first."""
        titles: dict[str, list[Repro]] = defaultdict(list)
        for repro in self.repros.values():
            titles[repro.title].append(repro)
        topics = [self._topic(title, repros) for title, repros in titles.items()]
        return sorted(topics, key=self._reach, reverse=True)

    def bug(self, title: str) -> Topic | None:
        return next((topic for topic in self.by_bug if topic.title == title), None)

    def _reach(self, topic: Topic) -> tuple[int, int]:
        showing = [record.repro for record in topic.records if self.symptoms.is_bug(record)]
        return len(set(showing)), len(showing)

    def _topic(self, title: str, repros: list[Repro]) -> Topic:
        symptoms = self.symptoms
        records = [record for repro in repros for record in self._by_repro[repro.name]]
        current = [symptoms.as_evidence(record) for record in records if self._is_current(record)]
        plain = grouped((record for record in current if not record.variant.workaround), self.setting)
        all_held = [record for repro in repros for record in self._held.get(repro.name, ())]
        held = grouped((record for record in all_held if not symptoms.is_stale(record)), self.setting)
        findings = {}
        for setting in sorted(plain):
            own = plain[setting]
            findings[setting] = conclude(setting, own, self._history(own[0]), symptoms, held.get(setting, ()))
        return Topic(title, repros, records, findings, self._workarounds(current))

    def _is_current(self, record: Record) -> bool:
        """False for an earlier script, and for what a folder held before it was rebuilt."""
        if record.is_tree and record.version != self._trees[record.family, record.tree_name]:
            return False
        return not self.symptoms.is_stale(record)

    def _history(self, record: Record) -> list[Build]:
        if record.is_tree:
            return []  # a family's releases do not lie between its build trees
        builds, variant = self.results.history(record.family or ""), record.build.variant
        return [build for build in builds if build.variant == variant]

    def _workarounds(self, records: list[Record]) -> list[Workaround]:
        """Those that always work first."""

        def cell(record: Record) -> object:
            return record.repro, self.setting(record), record.build, self.python(record)

        bad_cells = {
            cell(record) for record in records if not record.variant.workaround and self.symptoms.is_bug(record)
        }
        tried = [
            record
            for record in records
            if record.variant.workaround and record.has_verdict and cell(record) in bad_cells
        ]
        workarounds = []
        for (repro, name), own in grouped(
            tried, lambda record: (record.repro, record.variant.workaround or "")
        ).items():
            passed = list(filter(self.symptoms.is_good, own))
            works_in_part = 0 < len(passed) < len(own)
            verb, shown = ("Worked", passed) if works_in_part else ("Tried", own)
            where = f"{verb} on {builds_of(shown)}; Python {pythons_of(shown)}."
            summary = self.repros[repro].workarounds.get(name, name)
            workarounds.append(Workaround(summary, repro, name, len(passed), len(own), where))
        return sorted(workarounds, key=lambda each: (not each.always_works, each.repro, each.name))


def _with_earlier_runs(records: Sequence[Record], newest: Sequence[Record]) -> list[Record]:
    """Each record that has a verdict gives way to its cell's stored one, which pools all the cell's runs."""
    stored = {cell_key(record, record.python): record for record in newest if record.has_verdict}
    return [stored.get(cell_key(record, record.python), record) if record.has_verdict else record for record in records]
