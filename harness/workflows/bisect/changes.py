"""An edge of the search, as a change that can be acted on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import floor

from harness.model.bisections import Change
from harness.model.errors import abridge
from harness.model.records import without_numbers
from harness.search.bisection import Search
from harness.search.bounded import LOWEST_RATE
from harness.search.criteria.criterion import is_quiet_bug
from harness.search.narrow import Limits
from harness.search.observations import Edge
from harness.search.trail import Trail
from harness.system.text import count
from harness.workflows.bisect.axes.axis import Axis


def open_change(search: Search, axis: Axis, edge: Edge, *, newer: bool) -> Change:
    trail, record = search.trail, search.trail.summary(edge.bad)
    bad = axis.side(edge.bad, record)
    side = "newer" if newer else "older"
    reason = f"{bad.version} is the {'newest' if newer else 'oldest'} build there is"
    if edge.untested:
        beyond = count(len(edge.untested), f"{side} build")
        reason = f"of the {beyond}, none was found good: {_why_untested(trail, edge.untested)}"
    return Change(
        good=None,
        bad=bad.version,
        untested=tuple(axis.points[position].label for position in edge.untested),
        direction="fixed" if newer else "broke",
        reason=reason,
        sentence=f"{record.repro} fails on {bad.title} and no {side} build is known to be good: {reason}.",
        bad_package=bad.package,
        bad_date=bad.date,
        bad_commit=bad.commit.ref if bad.commit else None,
        notes=tuple(_drift(search, edge.bad)),
    )


def closed_change(search: Search, axis: Axis, edge: Edge, isolation: str, *, fixed: bool) -> Change:
    trail, failure = search.trail, search.trail.failure(edge.bad)
    assert edge.good is not None and failure
    good, bad = (axis.side(position, trail.summary(position)) for position in (edge.good, edge.bad))
    older, newer = (bad, good) if fixed else (good, bad)
    confidence = None if edge.confidence is None else floor(edge.confidence * 1000) / 1000
    where = f"in {newer.title}, after {older.version}"
    if edge.untested:
        between = f"with {len(edge.untested)} between them untested"
        where = f"after {older.title} and no later than {newer.version}, {between}"
    symptom = trail.criterion.word if is_quiet_bug(failure, trail.criterion) else failure.symptom
    passes = (record for record in trail.results(edge.good) if trail.meaning(edge.good, record) == "good")
    subject = (
        f"{failure.repro} ({symptom}, Python {failure.python})" if failure.on_python else f"{failure.repro} ({symptom})"
    )
    return Change(
        good=good.version,
        bad=bad.version,
        untested=tuple(axis.points[position].label for position in edge.untested),
        confidence=confidence,
        direction="fixed" if fixed else "broke",
        sentence=f"{subject} {'was fixed' if fixed else 'broke'} {where} ({_certainty(confidence, search.limits)}).",
        good_package=good.package,
        bad_package=bad.package,
        good_date=good.date,
        bad_date=bad.date,
        good_commit=good.commit.ref if good.commit else None,
        bad_commit=bad.commit.ref if bad.commit else None,
        compare=axis.link(older, newer),
        exact=good.commit.exact and bad.commit.exact if good.commit and bad.commit else None,
        notes=tuple(filter(None, [isolation, *_caveats(search, axis, edge, fixed=fixed)])),
        difference=trail.criterion.difference(next(passes), failure),
    )


def _certainty(confidence: float | None, limits: Limits) -> str:
    if confidence is None:
        return "assuming determinism"
    sure = f"confidence {confidence:.1%}, if a bad build fails in at least {LOWEST_RATE:.0%} of its runs"
    if confidence < limits.confidence - 0.001:
        return f"{sure}: {limits.confidence:.0%} was NOT reached in {limits.seconds:g} s, so this is no answer yet"
    return sure


def _caveats(search: Search, axis: Axis, edge: Edge, *, fixed: bool) -> list[str]:
    trail, reference = search.trail, search.reference
    assert edge.good is not None and reference and search.narrowing
    passed, good = trail.summary(edge.good), axis.points[edge.good].label

    def labels(positions: Sequence[int]) -> str:
        return abridge([axis.points[position].label for position in positions])

    notes = []
    if edge.untested:
        notes.append(f"Untested: {labels(edge.untested)} ({_why_untested(trail, edge.untested)}).")
    notes += _drift(search, edge.bad)
    if reference.refusal or reference.obstacle:
        notes.append("The failure is that the repro is not accepted, which may be a deliberate change and no bug.")
    if passed.failed:
        notes.append(f"{good} counts as good, but still ends in {passed.description}.")
    if axis.side(edge.good, passed).yanked:
        notes.append(f"{good} is yanked: it marks the edge, but is not a build to move to.")
    pair = (edge.bad, edge.good) if fixed else (edge.good, edge.bad)
    notes += axis.remarks(*pair)
    for ties in dict.fromkeys(tuple(search.narrowing.ties(position)) for position in pair):
        if len(ties) > 1:
            notes.append(f"The order of {labels(ties)} is not published; all were run, and ordered by outcome.")
    return notes


def _drift(search: Search, end: int) -> list[str]:
    """Where the symptom changes, between the bad end and an edge."""
    trail, narrowing = search.trail, search.narrowing
    assert narrowing
    stretch = sorted({narrowing.anchor, *narrowing.between(narrowing.anchor, end), end}, key=narrowing.order.index)
    failures = [(trail.points[at].label, failure) for at in stretch if (failure := trail.failure(at))]
    notes = [
        f"The signature drifts between {old_label} and {new_label}, with no good build found between them: "
        f"from {old.description} to {new.description}."
        for (old_label, old), (new_label, new) in pairwise(failures)
        if old.failed and new.failed
        if (old.symptom, old.gist) != (new.symptom, new.gist)
        or (old.stack and new.stack and without_numbers(old.description) != without_numbers(new.description))
    ]
    notes += [
        f"The wrong output changes between {old_label} and {new_label}, with no good build found between them."
        for (old_label, old), (new_label, new) in pairwise(failures)
        if trail.criterion.differs(old) != trail.criterion.differs(new) and not (old.failed or new.failed)
    ]
    return notes if len(notes) <= 3 else [*notes[:2], f"It changes {len(notes) - 2} more times."]


def _why_untested(trail: Trail, positions: Sequence[int]) -> str:
    causes = Counter(map(trail.why_untested, positions))
    return "; ".join(f"{number} {cause}" for cause, number in causes.most_common())
