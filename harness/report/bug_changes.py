"""Changes between two sets of results, as bugs that came or went. Pure."""

from __future__ import annotations

from dataclasses import dataclass

from harness.model.records import Record
from harness.report.changes import Changes, Transition, is_like_for_like
from harness.report.overview import Overview, builds_of, grouped
from harness.report.standings import python_ranges
from harness.search.criteria.criterion import is_polite_about

KINDS = {"came": "Came", "went": "Went", "new": "First seen"}


@dataclass(frozen=True)
class BugChange:
    """`records` are the newer side's."""

    kind: str
    title: str
    records: list[Record]

    @property
    def where(self) -> str:
        return f"{builds_of(self.records)}, Python {python_ranges(record.python for record in self.records)}"

    def __str__(self) -> str:
        return f"{KINDS[self.kind]}: {self.title} ({self.where})"


def bug_changes(changes: Changes, overview: Overview) -> list[BugChange]:
    """Judged by each repro's criterion, so that wrong values and slowdowns count, and unrelated failures do not."""
    found: dict[str, list[Record]] = {kind: [] for kind in KINDS}
    for transition in changes.compared:
        if not transition.new.workaround and (kind := _kind(transition, overview)):
            found[kind].append(transition.new)
    fresh = {record.id for record in (*changes.first, *(transition.new for transition in changes.compared))}
    paired = {transition.new.id for transition in changes.compared if overview.is_bug(transition.old)}
    came = {overview.repros[record.repro].title for record in found["came"]}
    for topic in overview.by_bug:
        showing = [record for record in topic.records if overview.is_bug(record) and not record.workaround]
        if topic.title not in came and all(record.id in fresh and record.id not in paired for record in showing):
            found["new"] += showing
    return [
        BugChange(kind, title, own)
        for kind, records in found.items()
        for title, own in grouped(records, lambda record: overview.repros[record.repro].title).items()
    ]


def _kind(transition: Transition, overview: Overview) -> str | None:
    old, new = transition.old, transition.new
    if old.code_digest != new.code_digest:
        return None  # the script changed, and perhaps nothing else
    before, after = (overview.criterion(record).judge(record).meaning for record in (old, new))
    if (before, after) == ("good", "bad"):
        return "came"
    cured = after == "good" or (after != "bad" and is_polite_about(new, old))
    steady = is_like_for_like(old, new) if old.failed else old.python == new.python
    return "went" if before == "bad" and cured and steady else None
