"""From a pair of releases to the commit, by building.

Only two built commits side by side convict one. The published wheels are the outermost ends, so if building from
source hides the bug, or brings it everywhere, the edge falls beside a wheel and no commit is blamed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.axes.answers.conclusion import Conclusion
from harness.axes.commits import CommitCells, Commits, Revision, strict_edge
from harness.axes.pairs import Release
from harness.history.ancestry import Ancestry
from harness.history.pins import subject_of
from harness.model.commits import Culprit, short
from harness.model.errors import abridge
from harness.search.trail import Trail
from harness.system.text import count
from harness.workflows.bisect.bisector import Bisector

SUSPECTS_TRIED = 3  # each that is innocent costs one or two builds more than halving would


@dataclass(frozen=True)
class CommitAnswer:
    """What a search by building found. `before` is a built commit that behaves as the older release does."""

    culprit: Culprit | None
    notes: tuple[str, ...] = ()
    before: str | None = None


@dataclass
class Bounds:
    """Where the change is known to lie: after `low` and no later than `high`, in what `tip` holds and is not `cleared`.

    `answerless` are the commits that gave no answer, each with the reason.
    """

    low: Revision
    high: Revision
    tip: str
    cleared: frozenset[str]
    answerless: dict[str, str] = field(default_factory=dict)

    def remaining(self, ancestry: Ancestry) -> frozenset[str]:
        return ancestry.held_by(self.tip) - self.cleared

    def narrow(self, ancestry: Ancestry, low: Revision, high: Revision) -> None:
        self.low, self.high = low, high
        if isinstance(high, str):
            self.tip = high
        if isinstance(low, str):
            self.cleared |= ancestry.held_by(low)


def find_commit(
    bisector: Bisector, cells: CommitCells, ancestry: Ancestry, ends: tuple[str, str], suspects: Sequence[str]
) -> CommitAnswer:
    """Searches a chain of first parents, and then each branch that the commit it arrives at merged."""
    pair = cells.pair
    oldest, newest = ends
    bounds = Bounds(pair.older, pair.newer, newest, ancestry.held_by(oldest))
    tried: set[str] = set()
    notes: list[str] = []
    while not tried or bounds.remaining(ancestry) - tried:
        chain = ancestry.line(bounds.tip, bounds.remaining(ancestry), tried)
        tried.update(chain)
        inner = [commit for commit in chain if commit not in (bounds.low, bounds.high)]
        revisions = [bounds.low, *inner, bounds.high]
        axis = Commits(cells, revisions, suspects[:SUSPECTS_TRIED])
        conclusion = bisector.search(axis, pair.judge, flaky=pair.flaky)
        if not (conclusion.answered and conclusion.found):
            return CommitAnswer(None, (f"No commit was found. {conclusion.sentence}",))

        start, end = strict_edge(conclusion.found)
        older, newer = revisions[start], revisions[end]
        skipped = {str(revisions[at]): _why_not(conclusion.trail, at) for at in range(start + 1, end)}
        bounds.answerless |= skipped
        if isinstance(newer, str) and newer in bounds.cleared:
            if isinstance(bounds.high, Release):
                return CommitAnswer(None, (_too_early(pair.older, newer, oldest),))
            notes.append(f"The branch that it merged starts at {short(newer)}, which behaves the same already.")
            continue
        if isinstance(newer, Release) and not skipped:
            return CommitAnswer(None, (_unlike(newest, pair.newer),))
        if isinstance(older, Release) and isinstance(newer, Release):
            return CommitAnswer(None, (f"No commit was found, since none gave an answer: {_causes(skipped)}.",))
        bounds.narrow(ancestry, older, newer)
        notes += _doubts(conclusion)
    return _answer(cells, ancestry, bounds, notes)


def _answer(cells: CommitCells, ancestry: Ancestry, bounds: Bounds, notes: list[str]) -> CommitAnswer:
    """The tip is the culprit, unless it is one of the commits before it that could not be cleared."""
    tip, answerless = bounds.tip, bounds.answerless
    untested = [commit for commit in ancestry.in_order(bounds.remaining(ancestry)) if commit != tip]
    if isinstance(bounds.high, Release):
        notes.append(_never_matched(bounds.high))
    elif isinstance(bounds.low, Release):
        untested += [commit for commit in answerless if commit in bounds.cleared]
        notes.append(_never_matched(bounds.low))
    if hidden := {commit: answerless[commit] for commit in (tip, *untested) if commit in answerless}:
        notes.append(f"{count(len(hidden), 'commit')} gave no answer: {_causes(hidden)}.")
    if len(ancestry.parents[tip]) > 1 and not untested:
        notes.append("It is a merge: no commit that it brings in makes the change alone.")
    subject = subject_of(cells.repository.messages([tip])[tip])
    culprit = Culprit(tip, subject, tuple(untested), cells.repository.address)
    return CommitAnswer(culprit, tuple(dict.fromkeys(notes)), bounds.low if isinstance(bounds.low, str) else None)


def _why_not(trail: Trail, position: int) -> str:
    if failure := trail.failure(position):
        return f"with another failure, {failure.description}"
    for record in trail.records(position):
        if record.verdict.obstacle == "no build" and record.verdict.reason:
            return record.verdict.reason
    return trail.why_untested(position)


def _doubts(conclusion: Conclusion) -> list[str]:
    (found_change,) = conclusion.found_changes
    if found_change.change.confidence is None:
        return list(conclusion.notes)
    return [f"The bug is flaky: the commit has confidence {found_change.change.confidence:.1%}.", *conclusion.notes]


def _never_matched(release: Release) -> str:
    return f"No commit that was built behaves as {release.build} does, so how it was built may be the cause."


def _causes(skipped: dict[str, str]) -> str:
    return abridge(list(dict.fromkeys(skipped.values())), 2)


def _unlike(commit: str, release: Release) -> str:
    return (
        f"No commit was found: {short(commit)}, built here, does not behave as {release.build} does. Look at how "
        "the wheel was built: its commit, compiler, flags and bundled libraries."
    )


def _too_early(release: Release, commit: str, oldest: str) -> str:
    if commit == oldest:
        return _unlike(commit, release)
    return (
        f"No commit was found: {short(commit)}, which both releases hold, already behaves as the newer does. What "
        f"makes {release.build} differ is in {short(commit)}..{short(oldest)}, or in how its wheel was built."
    )
