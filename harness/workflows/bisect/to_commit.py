"""From a pair of releases to the commit, by building.

Only two built commits side by side convict one. The published wheels are the outermost ends, so if building from
source hides the bug, or brings it everywhere, the edge falls beside a wheel and no commit is blamed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from harness.model.ancestry import Ancestry
from harness.model.commits import Culprit, short
from harness.model.errors import abridge
from harness.system.text import count
from harness.workflows.bisect.axes.commits import Commits, Stop, Workshop
from harness.workflows.bisect.inquiry import Inquiry, Result
from harness.workflows.histories.pins import subject_of

SUSPECTS_TRIED = 3  # each that is innocent costs one or two builds more than halving would


@dataclass(frozen=True)
class Found:
    """`before` is a built commit that behaves as the older release does."""

    culprit: Culprit | None
    notes: tuple[str, ...] = ()
    before: str | None = None


def find_commit(
    inquiry: Inquiry, workshop: Workshop, ancestry: Ancestry, ends: tuple[str, str], suspects: Sequence[str]
) -> Found:
    """Searches a chain of first parents, and then each branch that the commit it arrives at merged."""
    pair, (oldest, newest) = workshop.pair, ends
    low: Stop = pair.older
    high: Stop = pair.newer
    tip, cleared, tried = newest, ancestry.held_by(oldest), set[str]()
    answerless: dict[str, str] = {}
    notes: list[str] = []
    while not tried or ancestry.held_by(tip) - cleared - tried:
        line = ancestry.line(tip, ancestry.held_by(tip) - cleared, tried)
        stops = [low, *(commit for commit in line if commit not in (low, high)), high]
        axis = Commits(workshop, stops, suspects[:SUSPECTS_TRIED])
        result = inquiry.search(axis, pair.criterion, flaky=pair.flaky)
        if not result.conclusion.answered:
            return Found(None, (f"No commit was found. {result.conclusion.sentence}",))
        start, end = _edge(result)
        older, newer = stops[start], stops[end]
        skipped = {str(stops[at]): _why_not(result, at) for at in range(start + 1, end)}
        answerless |= skipped
        tried.update(line)
        if isinstance(newer, str) and newer in cleared:
            if isinstance(high, str):
                notes.append(f"The branch that it merged starts at {short(newer)}, which behaves the same already.")
                continue
            return Found(None, (_too_early(workshop, newer, oldest),))
        if not isinstance(newer, str) and not skipped:
            return Found(None, (_unlike(newest, str(pair.newer.build)),))
        if not (isinstance(older, str) or isinstance(newer, str)):
            return Found(None, (f"No commit was found, since none gave an answer: {_causes(skipped)}.",))
        low, high = older, newer
        tip = newer if isinstance(newer, str) else tip
        cleared |= ancestry.held_by(older) if isinstance(older, str) else frozenset()
        notes += _doubts(result)
    untested = [commit for commit in ancestry.in_order(ancestry.held_by(tip) - cleared) if commit != tip]
    if not isinstance(high, str):
        notes.append(
            f"No commit that was built behaves as {pair.newer.build} does, so how it was built may be the cause."
        )
    elif not isinstance(low, str):
        untested += [commit for commit in answerless if commit in cleared]
        notes.append(
            f"No commit that was built behaves as {pair.older.build} does, so how it was built may be the cause."
        )
    if hidden := {commit: answerless[commit] for commit in (tip, *untested) if commit in answerless}:
        notes.append(f"{count(len(hidden), 'commit')} gave no answer: {_causes(hidden)}.")
    if len(ancestry.parents[tip]) > 1 and not untested:
        notes.append("It is a merge: no commit that it brings in makes the change alone.")
    subject = subject_of(workshop.repository.messages([tip])[tip])
    culprit = Culprit(tip, subject, tuple(untested), workshop.repository.address)
    return Found(culprit, tuple(dict.fromkeys(notes)), low if isinstance(low, str) else None)


def _edge(result: Result) -> tuple[int, int]:
    """Its two positions, oldest first. The bad one fails as the release does.

    Between releases, a failure of another kind next to the bug is taken for the bug. Between commits it is as likely
    to be work that was half done, so the edge is widened to hold it.
    """
    (edge,), trail, reference = result.search.edges, result.search.trail, result.search.reference
    assert edge.good is not None and reference

    def is_the_bug(position: int) -> bool:
        failure = trail.failure(position)
        if not failure or not trail.criterion.differs(failure):
            return bool(failure)
        return trail.criterion.shows_bug(failure) or (failure.symptom == reference.symptom != "error")

    outward = range(edge.bad, len(trail.points)) if edge.bad > edge.good else range(edge.bad, -1, -1)
    bad = next(filter(is_the_bug, outward), outward[-1])
    return min(edge.good, bad), max(edge.good, bad)


def _why_not(result: Result, position: int) -> str:
    trail = result.search.trail
    if failure := trail.failure(position):
        return f"with another failure, {failure.description}"
    unbuilt = (record.reason for record in trail.records[position] if record.obstacle == "no build")
    return next(filter(None, unbuilt), None) or trail.why_untested(position)


def _doubts(result: Result) -> list[str]:
    (change,) = result.conclusion.changes
    if change.confidence is None:
        return list(result.conclusion.notes)
    return [f"The bug is flaky: the commit has confidence {change.confidence:.1%}.", *result.conclusion.notes]


def _causes(skipped: dict[str, str]) -> str:
    return abridge(list(dict.fromkeys(skipped.values())), 2)


def _unlike(commit: str, release: str) -> str:
    return (
        f"No commit was found: {short(commit)}, built here, does not behave as {release} does. Look at how the wheel "
        "was built: its commit, compiler, flags and bundled libraries."
    )


def _too_early(workshop: Workshop, commit: str, oldest: str) -> str:
    release = workshop.pair.older.build
    if commit == oldest:
        return _unlike(commit, str(release))
    return (
        f"No commit was found: {short(commit)}, which both releases hold, already behaves as the newer does. What "
        f"makes {release} differ is in {short(commit)}..{short(oldest)}, or in how its wheel was built."
    )
