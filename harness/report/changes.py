"""What changed between two sets of results. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.model.builds import minor_of
from harness.model.records import Record
from harness.store.views import cell_key, newest_per_cell, python_labeller

KINDS = {"regressed": "Regressed", "fixed": "Fixed", "changed": "Changed", "untestable": "Newly untestable"}


@dataclass(frozen=True)
class Transition:
    """For a build that is new, `old` is of the latest build before it."""

    old: Record
    new: Record

    @property
    def cell(self) -> str:
        new = self.new
        return f"{new.name}, {new.build}, Python {new.python}"

    @property
    def summary(self) -> str:
        old, new = self.old, self.new
        before = old.symptom if old.build == new.build else f"{old.symptom} on {old.version}"
        detail = new.signature or new.reason
        return f"{before} -> {new.symptom}: {detail}" if detail else f"{before} -> {new.symptom}"


@dataclass
class Changes:
    """`added` and `missing` count the cells that only one side has.

    `compared` is every pair, even with one outcome on both sides, and `first` are the records that had no pair.
    """

    kinds: dict[str, list[Transition]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    added: int = 0
    missing: int = 0
    compared: list[Transition] = field(default_factory=list)
    first: list[Record] = field(default_factory=list)

    @property
    def headline(self) -> str:
        counts = ", ".join(f"{len(found)} {KINDS[kind].lower()}" for kind, found in self.kinds.items())
        missing = f", {self.missing} not measured again" if self.missing else ""
        return f"{counts}; {self.added} newly measured{missing}."


def compare(old: Sequence[Record], new: Sequence[Record]) -> Changes:
    python = python_labeller([*old, *new])
    before = {cell_key(record, python(record)): record for record in newest_per_cell(old)}
    after = {cell_key(record, python(record)): record for record in newest_per_cell(new, keep_verdicts=False)}
    by_minor = {cell_key(record, minor_of(record.python)): record for record in before.values() if record.has_verdict}

    def row(record: Record) -> object:
        return (
            record.repro,
            record.workaround,
            record.asked,
            minor_of(record.python),
            record.family,
            record.build.variant,
            record.platform,
        )

    latest = {row(r): r for r in sorted(before.values(), key=lambda r: r.order) if r.has_verdict}
    seen = {record.id for record in old if record.id}
    changes = Changes(missing=len(before.keys() - after.keys()))
    for key, record in sorted(after.items(), key=lambda item: (item[1].repro, item[1].order, item[1].python)):
        previous = before.get(key) or by_minor.get(cell_key(record, minor_of(record.python)))
        if previous and record.id in seen and record.counts == previous.counts:
            continue
        if not (previous and previous.has_verdict):
            changes.added += record.has_verdict
            previous = latest.get(row(record))
            if not (previous and record.has_verdict and previous.order < record.order):
                changes.first.append(record)
                continue
        changes.compared.append(Transition(previous, record))
        if kind := _kind(previous, record):
            changes.kinds[kind].append(Transition(previous, record))
    return changes


def _kind(old: Record, new: Record) -> str | None:
    if not new.has_verdict:
        return "untestable"
    if old.failed != new.failed:
        return "regressed" if new.failed else "fixed" if is_like_for_like(old, new) else "changed"
    # A crash's signature depends on which stack tools a machine has, so only an error's is compared.
    other_error = new.outcome == "error" and old.signature != new.signature
    return "changed" if old.symptom != new.symptom or other_error else None


def is_like_for_like(failed: Record, passed: Record) -> bool:
    """A pass is no fix if the script or the Python is another, or if the failure did not come every time."""
    return (failed.code_digest, failed.python) == (passed.code_digest, passed.python) and "clean" not in failed.counts


def since_last_run(records: Sequence[Record]) -> Changes | None:
    earlier = [record for record in records if record.run != records[-1].run]
    return compare(earlier, records) if earlier else None
