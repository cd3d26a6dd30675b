"""What changed between two sets of results: cell by cell, and as bugs that came or went."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.analysis.groups import builds_of, grouped, pythons_of
from harness.analysis.overview import Overview
from harness.analysis.symptoms import Symptoms
from harness.model.records import Record
from harness.model.versions import Order, minor_of
from harness.store.views import cell_key, newest_per_cell, python_labeller

CELL_KINDS = {"regressed": "Regressed", "fixed": "Fixed", "changed": "Changed", "untestable": "Newly untestable"}
BUG_KINDS = {"came": "Came", "went": "Went", "new": "First seen"}


@dataclass(frozen=True)
class Transition:
    """A cell's record before and after. For a build that is new, `old` is of the latest build before it."""

    old: Record
    new: Record

    @property
    def cell(self) -> str:
        new = self.new
        return f"{new.name}, {new.build}, Python {new.python}"

    @property
    def summary(self) -> str:
        old, new = self.old, self.new
        before = old.ending if old.build == new.build else f"{old.ending} on {old.version}"
        detail = new.verdict.signature or new.verdict.reason
        return f"{before} -> {new.ending}: {detail}" if detail else f"{before} -> {new.ending}"


@dataclass
class Changes:
    """How the cells of two sets of results compare."""

    kinds: dict[str, list[Transition]] = field(default_factory=lambda: {kind: [] for kind in CELL_KINDS})
    # How many cells only the new side has, and how many only the old side.
    added: int = 0
    missing: int = 0
    # Every pair, even with one outcome on both sides.
    compared: list[Transition] = field(default_factory=list)
    # The new records that had nothing to be compared with.
    first: list[Record] = field(default_factory=list)

    @property
    def headline(self) -> str:
        counts = ", ".join(f"{len(found)} {CELL_KINDS[kind].lower()}" for kind, found in self.kinds.items())
        missing = f", {self.missing} not measured again" if self.missing else ""
        return f"{counts}; {self.added} newly measured{missing}."

    def add(self, transition: Transition) -> None:
        self.compared.append(transition)
        if kind := _cell_kind(transition.old, transition.new):
            self.kinds[kind].append(transition)


@dataclass(frozen=True)
class BugChange:
    """A bug that came, went or was first seen, with the newer side's records that say so."""

    kind: str
    title: str
    records: list[Record]

    @property
    def where(self) -> str:
        return f"{builds_of(self.records)}, Python {pythons_of(self.records)}"

    def __str__(self) -> str:
        return f"{BUG_KINDS[self.kind]}: {self.title} ({self.where})"


def since_last_run(records: Sequence[Record]) -> Changes | None:
    earlier = [record for record in records if record.filing.run != records[-1].filing.run]
    return compare(earlier, records) if earlier else None


def compare(old: Sequence[Record], new: Sequence[Record]) -> Changes:
    python = python_labeller([*old, *new])
    before = {cell_key(record, python(record)): record for record in newest_per_cell(old)}
    after = {cell_key(record, python(record)): record for record in newest_per_cell(new, keep_verdicts=False)}
    verdicts = [record for record in before.values() if record.has_verdict]
    by_minor = {cell_key(record, minor_of(record.python)): record for record in verdicts}
    latest_builds = {_history_key(record): record for record in sorted(verdicts, key=_age)}
    old_ids = {record.filing.id for record in old if record.filing.id}

    changes = Changes(missing=len(before.keys() - after.keys()))
    for record in sorted(after.values(), key=lambda record: (record.repro, record.order, record.python)):
        previous = before.get(cell_key(record, python(record)))
        previous = previous or by_minor.get(cell_key(record, minor_of(record.python)))
        if previous and record.filing.id in old_ids and record.measures.counts == previous.measures.counts:
            continue  # it has not been run since
        if previous and previous.has_verdict:
            changes.add(Transition(previous, record))
            continue
        if record.has_verdict:
            changes.added += 1
        latest = latest_builds.get(_history_key(record))
        if latest and record.has_verdict and _age(latest) < _age(record):
            changes.add(Transition(latest, record))
        else:
            changes.first.append(record)
    return changes


def _history_key(record: Record) -> object:
    """Equal for cells that differ only in their build. A build tree's history is that of its folder."""
    what = record.repro, record.variant.workaround, record.variant.asked, record.tree_name
    return what, minor_of(record.python), record.family, record.build.variant, record.environment.platform


def _age(record: Record) -> tuple[str, Order]:
    """Releases follow one another by version. The builds of one folder do so in the order in which they were run."""
    return record.filing.measured_at if record.is_tree else "", record.order


def _cell_kind(old: Record, new: Record) -> str | None:
    if not new.has_verdict:
        return "untestable"
    if new.failed and not old.failed:
        return "regressed"
    if old.failed and not new.failed:
        return "fixed" if _is_like_for_like(old, new) else "changed"
    # A crash's signature depends on which stack tools a machine has, so only an error's is compared.
    other_error = new.outcome == "error" and old.verdict.signature != new.verdict.signature
    return "changed" if old.ending != new.ending or other_error else None


def _is_like_for_like(failed: Record, passed: Record) -> bool:
    """A pass is no fix if the script or the Python is another, or if the failure did not come every time."""
    return (failed.filing.code_digest, failed.python) == (
        passed.filing.code_digest,
        passed.python,
    ) and "clean" not in failed.measures.counts


def bug_changes(changes: Changes, overview: Overview) -> list[BugChange]:
    """By each repro's judge, so that wrong values and slowdowns count, and unrelated failures do not."""
    symptoms = overview.symptoms
    found: dict[str, list[Record]] = {kind: [] for kind in BUG_KINDS}
    for transition in changes.compared:
        if kind := _bug_kind(transition.old, transition.new, symptoms):
            found[kind].append(transition.new)

    # A bug is first seen if every run that shows it is new, and none of them follows one that showed it too.
    fresh = {record.filing.id for record in changes.first} | {
        transition.new.filing.id for transition in changes.compared
    }
    fresh -= {transition.new.filing.id for transition in changes.compared if symptoms.is_bug(transition.old)}
    came = set(map(overview.title, found["came"]))
    for topic in overview.by_bug:
        showing = [record for record in topic.records if symptoms.is_bug(record) and not record.variant.workaround]
        if topic.title not in came and all(record.filing.id in fresh for record in showing):
            found["new"] += showing

    return [
        BugChange(kind, title, own)
        for kind, records in found.items()
        for title, own in grouped(records, overview.title).items()
    ]


def _bug_kind(old: Record, new: Record, symptoms: Symptoms) -> str | None:
    if new.variant.workaround:
        return None
    if old.filing.code_digest != new.filing.code_digest:
        return None  # the script changed, and perhaps nothing else
    if symptoms.is_good(old) and symptoms.is_bug(new):
        return "came"
    is_comparable = _is_like_for_like(old, new) if old.failed else old.python == new.python
    if symptoms.is_bug(old) and symptoms.is_good(new, after=old) and is_comparable:
        return "went"
    return None
