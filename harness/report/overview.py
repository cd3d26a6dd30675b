"""The newest records, arranged by bug, repro and family, with what each group shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from harness.model.builds import python_order
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.conclusions import Finding, conclude
from harness.report.standings import python_ranges
from harness.search import criteria
from harness.search.criteria import Criterion
from harness.search.criteria.criterion import is_quiet_bug, label_of
from harness.store.results import Results
from harness.store.views import cell_key, python_labeller
from harness.system.text import count

K = TypeVar("K")


def grouped(records: Iterable[Record], key: Callable[[Record], K]) -> dict[K, list[Record]]:
    groups: dict[K, list[Record]] = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return dict(groups)


def builds_of(records: Iterable[Record]) -> str:
    """`circt 1.106.0; iree-base-compiler 3.3.0 to 3.6.0 (4 builds)`."""
    spans = []
    for own in grouped(sorted(records, key=lambda record: record.order), lambda record: record.package).values():
        builds = len({record.version for record in own})
        rest = f" and {own[-1].version}" if builds == 2 else f" to {own[-1].version} ({builds} builds)"
        spans.append(f"{own[0].build}{rest}" if builds > 1 else str(own[0].build))
    return "; ".join(spans)


@dataclass(frozen=True)
class Remedy:
    """How one workaround fared in the cells where the bug shows."""

    summary: str
    repro: str
    name: str
    passed: int
    tried: int
    where: str

    @property
    def verdict(self) -> str:
        if self.passed in (0, self.tried):
            return f"{'works' if self.passed else 'fails'} in {self.tried} of {count(self.tried, 'bad cell')}"
        return f"works in only {self.passed} of {self.tried} bad cells"


@dataclass(frozen=True)
class Topic:
    """A repro, or a bug that several repros show. Findings are by setting: family, variant, extras and platform."""

    title: str
    repros: list[Repro]
    records: list[Record]
    findings: dict[str, Finding]
    remedies: list[Remedy]


class Overview:
    """Of all results, or of the cells that `only` these records are of. A cell counts all its runs so far."""

    def __init__(self, results: Results, only: Sequence[Record] | None = None) -> None:
        self.results = results
        self.records = results.newest()
        self.python = python_labeller(results.records if only is None else only)
        if only is not None:
            stored = {cell_key(record, record.python): record for record in self.records if record.has_verdict}
            self.records = [stored.get(cell_key(r, r.python), r) if r.has_verdict else r for r in only]
        self.pythons = sorted(set(map(self.python, self.records)), key=python_order)
        self._platforms = {record.platform for record in self.records}
        self._by_repro = dict(sorted(grouped(self.records, lambda record: record.repro).items()))
        self._held = grouped((record for record in results.records if record.held), lambda record: record.repro)
        self.repros: dict[str, Repro] = {}
        self._criteria: dict[object, Criterion] = {}
        self._judged: dict[int, tuple[Record, bool]] = {}
        scripts = results.scripts()
        for name, own in self._by_repro.items():
            repro = self.repros[name] = results.repro(name, scripts.get(name, own[-1].code_digest))
            current = [record for record in own if not (self.is_stale(record) or record.workaround)]
            self._criteria[name] = criteria.known(repro, current)
            for group, peers in grouped(current if repro.judging.kinds else (), self._peers).items():
                self._criteria[group] = criteria.known(repro, baseline=criteria.baseline_among(repro, peers))

    def _peers(self, record: Record) -> object:
        return record.repro, self.setting(record), record.on_python

    def criterion(self, record: Record) -> Criterion:
        own = self._criteria.get(self._peers(record)) if self.repros[record.repro].judging.kinds else None
        return own or self._criteria[record.repro]

    def label(self, record: Record) -> str:
        return label_of(record, self.criterion(record))

    def style(self, record: Record) -> str:
        """Its outcome, or `wrong` for a run that only its criterion calls bad."""
        return "wrong" if is_quiet_bug(record, self.criterion(record)) else record.outcome

    def seen_as(self, record: Record) -> Record:
        """For conclusions, in which a clean run that its criterion cannot place is no pass."""
        judgement = self.criterion(record).judge(record) if record.outcome == "clean" else None
        if judgement and judgement.meaning == "skipped":
            return replace(record, outcome="inconclusive", counts={}, reason=f"a run {judgement.reason}")
        return record

    def is_stale(self, record: Record) -> bool:
        """Measured with an earlier script, so shown but not concluded from."""
        return record.code_digest != self.repros[record.repro].code_digest

    def is_bug(self, record: Record) -> bool:
        # Each view asks again. A record cannot be hashed; it is kept here, so that its id is not given to another.
        if id(record) not in self._judged:
            self._judged[id(record)] = record, self.criterion(record).shows_bug(record)
        return self._judged[id(record)][1]

    def setting(self, record: Record) -> str:
        extras = f" with {', '.join(record.asked)}" if record.asked else ""
        platform = f" on {record.platform}" if len(self._platforms) > 1 else ""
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

    def _reach(self, topic: Topic) -> tuple[int, int]:
        showing = [record.repro for record in topic.records if self.is_bug(record)]
        return len(set(showing)), len(showing)

    def _topic(self, title: str, repros: list[Repro]) -> Topic:
        records = [record for repro in repros for record in self._by_repro[repro.name]]
        current = [self.seen_as(record) for record in records if not self.is_stale(record)]
        plain = [record for record in current if not record.workaround]
        held = [record for repro in repros for record in self._held.get(repro.name, ()) if not self.is_stale(record)]
        findings = {}
        for setting, own in sorted(grouped(plain, self.setting).items()):
            history = [
                build for build in self.results.history(own[0].family or "") if build.variant == own[0].build.variant
            ]
            findings[setting] = conclude(
                setting, own, history, self.is_bug, grouped(held, self.setting).get(setting, ()), self.label
            )
        return Topic(title, repros, records, findings, self._remedies(current))

    def _remedies(self, records: list[Record]) -> list[Remedy]:
        def place(record: Record) -> object:
            return record.repro, self.setting(record), record.build, self.python(record)

        bad = {place(record) for record in records if not record.workaround and self.is_bug(record)}
        tried = [record for record in records if record.workaround and record.has_verdict and place(record) in bad]
        remedies = []
        for (repro, name), own in grouped(tried, lambda record: (record.repro, record.workaround or "")).items():
            passed = [record for record in own if record.outcome == "clean" and not self.is_bug(record)]
            verb, shown = ("Worked", passed) if 0 < len(passed) < len(own) else ("Tried", own)
            where = f"{verb} on {builds_of(shown)}; Python {python_ranges(record.python for record in shown)}."
            summary = self.repros[repro].workarounds.get(name, name)
            remedies.append(Remedy(summary, repro, name, len(passed), len(own), where))
        return sorted(remedies, key=lambda remedy: (remedy.passed < remedy.tried, remedy.repro, remedy.name))


def conclusions_document(overview: Overview) -> list[dict[str, object]]:
    """For `report --json`. docs/commands.md describes each field."""
    return [
        {
            "bug": topic.title,
            "family": next(record.family for standing in finding.standings for record in standing.records),
            "setting": setting,
            "sentences": finding.sentences,
            "fixed_in": [build.version for build in finding.fixed_in],
            "advice": finding.advice.requirements if finding.advice else [],
        }
        for topic in overview.by_bug
        for setting, finding in topic.findings.items()
    ]
