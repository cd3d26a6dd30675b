"""An edge of a search, as a change that can be acted on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import floor

from harness.analysis.symptoms import symptom_of
from harness.axes.axis import Axis
from harness.history.refs import compare_link
from harness.model.bisections import Change
from harness.model.errors import abridge
from harness.model.records import Record, without_numbers
from harness.search.bisection import SearchResult
from harness.search.halving import LOWEST_RATE
from harness.search.line import Limits
from harness.search.positions import Edge
from harness.search.trail import Trail
from harness.system.text import count

MOST_DRIFT_NOTES = 3


def open_change(found: SearchResult, axis: Axis, edge: Edge) -> Change:
    """For an edge with no good build beyond it."""
    record = found.trail.summary(edge.bad)
    bad = axis.side(edge.bad, record)
    side = "newer" if edge.newer else "older"
    if edge.untested:
        beyond = count(len(edge.untested), f"{side} build")
        reason = f"of the {beyond}, none was found good: {_why_untested(found.trail, edge.untested)}"
    else:
        reason = f"{bad.version} is the {'newest' if edge.newer else 'oldest'} build there is"
    return Change(
        good=None,
        bad=bad.version,
        untested=tuple(labels(found.trail, edge.untested)),
        direction="fixed" if edge.newer else "broke",
        reason=reason,
        sentence=f"{record.repro} fails on {bad.title} and no {side} build is known to be good: {reason}.",
        bad_package=bad.package,
        bad_date=bad.date,
        bad_commit=bad.commit.ref if bad.commit else None,
        notes=tuple(_drift_notes(found, edge.bad)),
    )


def closed_change(found: SearchResult, axis: Axis, edge: Edge, notes: Sequence[str] = ()) -> Change:
    """For an edge between a good and a bad build. The `notes` go before its own."""
    trail, failure = found.trail, found.trail.failure(edge.bad)
    assert edge.good is not None and failure
    passing = next(record for record in trail.results(edge.good) if trail.ruling(edge.good, record).is_good)
    good = axis.side(edge.good, trail.summary(edge.good))
    bad = axis.side(edge.bad, trail.summary(edge.bad))
    older, newer = (bad, good) if edge.newer else (good, bad)
    confidence = None if edge.confidence is None else floor(edge.confidence * 1000) / 1000

    symptom = symptom_of(failure, trail.judge.rule(failure))
    if symptom == failure.outcome:
        symptom = failure.ending  # with its phase
    if failure.on_python:
        symptom += f", Python {failure.python}"
    verb = "was fixed" if edge.newer else "broke"
    if edge.untested:
        between = f"with {len(edge.untested)} between them untested"
        where = f"after {older.title} and no later than {newer.version}, {between}"
    elif edge.newer and edge.good in trail.points[edge.bad].preceded_by:
        where = f"in {newer.title}, and not in the older series: {older.version} came out later, and still has it"
    else:
        where = f"in {newer.title}, after {older.version}"
    return Change(
        good=good.version,
        bad=bad.version,
        untested=tuple(labels(trail, edge.untested)),
        confidence=confidence,
        direction="fixed" if edge.newer else "broke",
        sentence=f"{failure.repro} ({symptom}) {verb} {where} ({_certainty(confidence, found.limits)}).",
        good_package=good.package,
        bad_package=bad.package,
        good_date=good.date,
        bad_date=bad.date,
        good_commit=good.commit.ref if good.commit else None,
        bad_commit=bad.commit.ref if bad.commit else None,
        compare=compare_link(bad.family, older.commit, newer.commit) if bad.family else None,
        exact=(good.commit.exact and bad.commit.exact) if good.commit and bad.commit else None,
        notes=(*notes, *_caveats(found, axis, edge)),
        difference=trail.judge.criterion.difference(passing, failure),
    )


def labels(trail: Trail, positions: Sequence[int]) -> list[str]:
    return [trail.points[position].label for position in positions]


def _certainty(confidence: float | None, limits: Limits) -> str:
    if confidence is None:
        return "assuming determinism"
    sure = f"confidence {confidence:.1%}, if a bad build fails in at least {LOWEST_RATE:.0%} of its runs"
    if confidence < limits.confidence - 0.001:  # by more than was rounded off
        return f"{sure}: {limits.confidence:.0%} was NOT reached in {limits.seconds:g} s, so this is no answer yet"
    return sure


def _caveats(found: SearchResult, axis: Axis, edge: Edge) -> list[str]:
    assert edge.good is not None
    trail = found.trail
    passing, good = trail.summary(edge.good), trail.points[edge.good].label
    notes = []
    if edge.untested:
        notes.append(f"Untested: {abridge(labels(trail, edge.untested))} ({_why_untested(trail, edge.untested)}).")
    notes += _drift_notes(found, edge.bad)
    if found.reference.verdict.refusal or found.reference.verdict.obstacle:
        notes.append("The failure is that the repro is not accepted, which may be a deliberate change and no bug.")
    if passing.failed:
        notes.append(f"{good} counts as good, but still ends in {passing.description}.")
    if axis.side(edge.good, passing).yanked:
        notes.append(f"{good} is yanked: it marks the edge, but is not a build to move to.")
    older, newer = (edge.bad, edge.good) if edge.newer else (edge.good, edge.bad)
    notes += axis.remarks(older, newer)
    for ties in dict.fromkeys(tuple(found.ordering.ties(position)) for position in (older, newer)):
        if len(ties) > 1:
            tied = abridge(labels(trail, ties))
            notes.append(f"The order of {tied} is not published; all were run, and ordered by outcome.")
    return notes


def _drift_notes(found: SearchResult, end: int) -> list[str]:
    """Where the symptom changes, between the bad end and an edge."""
    trail = found.trail
    failures = []
    for position in found.ordering.stretch(found.anchor, end):
        if failure := trail.failure(position):
            failures.append((trail.points[position].label, failure))
    of_failures, of_outputs = [], []
    for (old_label, old), (new_label, new) in pairwise(failures):
        where = f"between {old_label} and {new_label}, with no good build found between them"
        if old.failed and new.failed and _reads_differently(old, new):
            of_failures.append(f"The signature drifts {where}: from {old.description} to {new.description}.")
        elif not (old.failed or new.failed) and trail.judge.rule(old).differs != trail.judge.rule(new).differs:
            of_outputs.append(f"The wrong output changes {where}.")
    notes = of_failures + of_outputs
    if len(notes) <= MOST_DRIFT_NOTES:
        return notes
    shown = notes[: MOST_DRIFT_NOTES - 1]
    return [*shown, f"It changes {len(notes) - len(shown)} more times."]


def _reads_differently(old: Record, new: Record) -> bool:
    if old.verdict.exception and old.description == new.description:
        return False  # they may differ in the line that raised them, which a note would not show
    if (old.ending, old.gist) != (new.ending, new.gist):
        return True
    # A description names the top frames, so it can be compared only if both runs have a stack.
    return bool(old.evidence.stack and new.evidence.stack) and without_numbers(old.description) != without_numbers(
        new.description
    )


def _why_untested(trail: Trail, positions: Sequence[int]) -> str:
    causes = Counter(map(trail.why_untested, positions))
    return "; ".join(f"{number} {cause}" for cause, number in causes.most_common())
