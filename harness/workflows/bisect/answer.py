"""An edge of the search, as a change that can be acted on."""

from __future__ import annotations

from collections import Counter
from math import floor

from harness.model.builds import Build, Commit
from harness.model.errors import abridge
from harness.model.records import Change
from harness.search.observations import Edge
from harness.sources.commits import commit_of, compare_link
from harness.system.text import count
from harness.workflows.bisect.narrow import Narrowing
from harness.workflows.bisect.trail import Trail, describe


def open_change(search: Narrowing, edge: Edge, *, newer: bool) -> Change:
    trail, bad = search.trail, search.builds[edge.bad]
    beyond = [search.builds[index] for index in edge.untested]
    side = "newer" if newer else "older"
    reason = f"{bad.version} is the {'newest' if newer else 'oldest'} build there is"
    if beyond:
        reason = f"of the {count(len(beyond), side + ' build')}, none was found good: {_why_untested(trail, beyond)}"
    sentence = f"{trail.repro.name} fails on {_name(bad)} and no {side} build is known to be good: {reason}."
    commit = _commit(trail, bad)
    return Change(
        good=None,
        bad=bad.version,
        untested=tuple(build.version for build in beyond),
        direction="fixed" if newer else "broke",
        reason=reason,
        sentence=sentence,
        bad_package=bad.package,
        bad_date=bad.released and bad.released[:10],
        bad_commit=commit.ref if commit else None,
    )


def closed_change(search: Narrowing, edge: Edge, left_out: list[Build], isolation: str) -> Change:
    """`left_out` are the pre-releases that the search did not include."""
    assert edge.good is not None
    trail, good, bad = search.trail, search.builds[edge.good], search.builds[edge.bad]
    fixed = edge.good > edge.bad
    older, newer = (bad, good) if fixed else (good, bad)
    untested = [search.builds[index] for index in edge.untested]
    confidence = None if edge.confidence is None else floor(edge.confidence * 1000) / 1000
    failure = trail.failure(bad)
    assert failure and trail.criterion.reference

    where = f"in {_name(newer)}, after {older.version}"
    if untested:
        where = f"after {_name(older)} and no later than {newer.version}, with {len(untested)} between them untested"
    sure = "assuming determinism" if confidence is None else f"confidence {confidence:.1%}"
    if confidence is not None and confidence < search.confidence - 0.001:
        sure += f": {search.confidence:.0%} was NOT reached in {search.seconds:g} s, so this is no answer yet"
    python = f"Python {failure.python}"
    sentence = f"{trail.repro.name} ({failure.symptom}, {python}) {'was fixed' if fixed else 'broke'} {where} ({sure})."

    notes = [isolation]
    if untested:
        notes.append(f"Untested: {abridge([b.version for b in untested])} ({_why_untested(trail, untested)}).")
    if failure.signature != trail.criterion.reference.signature:
        reference = trail.criterion.reference
        notes.append(
            f"The signature drifts: '{failure.signature}' here, '{reference.signature}' on {reference.version}."
        )
    if (passed := trail.summary(good)).failed:
        notes.append(f"{good.version} counts as good, but still ends in {describe(passed)}.")
    if good.yanked:
        notes.append(f"{good.version} is yanked: it marks the edge, but is not a build to move to.")
    if between := sum(older.order < build.order < newer.order for build in left_out):
        notes.append(f"{count(between, 'pre-release')} between these two could narrow the answer: add --pre.")
    notes += [
        f"The order of {abridge([b.version for b in ties])} is not published; all were run, and ordered by outcome."
        for ties in {tuple(search.ties(build)) for build in (older, newer)}
        if len(ties) > 1
    ]
    commits = {build: _commit(trail, build) for build in (good, bad)}
    link = compare_link(trail.family, commits[older], commits[newer])
    good_commit, bad_commit = (commit.ref if commit else None for commit in commits.values())
    return Change(
        good=good.version,
        bad=bad.version,
        untested=tuple(build.version for build in untested),
        confidence=confidence,
        direction="fixed" if fixed else "broke",
        sentence=sentence,
        good_package=good.package,
        bad_package=bad.package,
        good_date=good.released and good.released[:10],
        bad_date=bad.released and bad.released[:10],
        good_commit=good_commit,
        bad_commit=bad_commit,
        compare=link,
        exact=all(commit and commit.exact for commit in commits.values()) if good_commit and bad_commit else None,
        notes=tuple(filter(None, notes)),
    )


def _name(build: Build) -> str:
    return f"{build}{' (yanked)' * build.yanked}"


def _commit(trail: Trail, build: Build) -> Commit | None:
    return commit_of(build, trail.family, trail.summary(build).commit)


def _why_untested(trail: Trail, builds: list[Build]) -> str:
    def why(build: Build) -> str:
        if not trail.records[build]:
            return "not tried"
        record = trail.summary(build)
        if record.outcome == "unavailable":
            return f"unavailable ({(record.reason or '').partition(':')[0]})"
        return f"with another failure, {describe(record)}" if record.failed else record.outcome

    return "; ".join(f"{number} {cause}" for cause, number in Counter(map(why, builds)).most_common())
