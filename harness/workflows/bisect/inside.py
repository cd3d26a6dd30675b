"""What differs inside a pair of builds, as far as their own files tell."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from harness.model.bisections import Change
from harness.model.builds import PYTHON, Commit, Family
from harness.model.errors import Inconclusive, Unavailable
from harness.sources.commits import commit_of, link_between
from harness.workflows.bisect.pairs import Pair, Release
from harness.workflows.histories.origins import Origin, symbols_between
from harness.workflows.histories.pins import Pinned, of_fork, range_of
from harness.workflows.session import Session


def origin_of(session: Session, family: Family, release: Release) -> Origin:
    """From its environment, which has just been used. What cannot be read is left unknown."""
    if not family.conda and family.name != PYTHON.name:
        with (
            suppress(Unavailable, Inconclusive, OSError),
            session.backends.open(session.backends.resolve(release.cell)) as environment,
        ):
            return Origin.installed(family, release.build, environment.site_packages)
    return Origin(family, release.build)


def with_commits(change: Change, repository: str, older: Commit, newer: Commit) -> Change:
    good, bad = (older, newer) if change.direction == "broke" else (newer, older)
    link = link_between(repository, older.ref, newer.ref)
    return replace(change, good_commit=good.ref, bad_commit=bad.ref, exact=good.exact and bad.exact, compare=link)


def with_contents(change: Change, pair: Pair, older: Origin, newer: Origin) -> Change:
    """All that the two wheels say themselves."""
    if older.commit or newer.commit:  # a record from before its family named a commit-file has none
        first, last = (commit_of(origin.build, pair.family, origin.commit) for origin in (older, newer))
        if first and last:
            change = with_commits(change, pair.family.repository or "", first, last)
    before, after = older.pins, newer.pins
    ranges = (
        of_fork(
            range_of(pin.repository, Pinned(before[pin.repository]), Pinned(after[pin.repository]), change.direction),
            pin,
        )
        for pin in pair.family.upstream
        if pin.repository in before and pin.repository in after
    )
    return replace(change, symbols=symbols_between(older, newer, pair.failure), upstream=tuple(ranges))
