"""What differs inside a pair of builds: as far as their own files tell, and then in git if the user asked."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from harness.axes.answers.conclusion import Conclusion
from harness.axes.pairs import Pair, Release
from harness.history.origins import Origin, symbols_between
from harness.history.pins import Pinned, Pins, of_fork, range_of
from harness.history.refs import commit_of
from harness.history.repositories import Repositories
from harness.model.bisections import Change
from harness.model.errors import Inconclusive, Unavailable
from harness.model.families import Family
from harness.workflows.bisect.bisector import Bisector
from harness.workflows.bisect.with_git import GitSteps, with_commits
from harness.workflows.session import Session


def look_inside(
    bisector: Bisector, repositories: Repositories, conclusion: Conclusion, known: Sequence[Change]
) -> list[Change]:
    """The conclusion's changes as they are `known` so far, each with all that can be found out about its two builds."""
    families = {each.pair.family.name for each in conclusion.found_changes if each.pair}
    changes = []
    for found_change, so_far in zip(conclusion.found_changes, known, strict=True):
        change, pair = so_far, found_change.pair
        if pair:
            older = _origin_of(bisector.session, pair.family, pair.older)
            newer = _origin_of(bisector.session, pair.family, pair.newer)
            change = _with_contents(change, pair, older, newer)
            if bisector.question.asks_for_git and conclusion.answered:
                # Where several packages are guilty, a --source with no name could be any one's.
                pins = Pins(repositories, of_own=len(families) == 1)
                change = GitSteps(bisector, pins, change, pair, older, newer).run()
        changes.append(change)
    return changes


def _origin_of(session: Session, family: Family, release: Release) -> Origin:
    """From its environment, which has just been used. What cannot be read is left unknown."""
    if family.has_wheels:
        with (
            suppress(Unavailable, Inconclusive, OSError),
            session.backends.open(session.backends.resolve(release.cell)) as environment,
        ):
            return Origin.installed(family, release.build, environment.site_packages)
    return Origin(family, release.build)


def _with_contents(change: Change, pair: Pair, older: Origin, newer: Origin) -> Change:
    """All that the two wheels say themselves."""
    if older.commit or newer.commit:  # a record from before its family named a commit-file has none
        first = commit_of(older.build, pair.family, older.commit)
        last = commit_of(newer.build, pair.family, newer.commit)
        if first and last:
            change = with_commits(change, pair.family.repository or "", first, last)
    ranges = []
    for pin in pair.family.upstream:
        address = pin.repository
        if address in older.pins and address in newer.pins:
            before, after = Pinned(older.pins[address]), Pinned(newer.pins[address])
            ranges.append(of_fork(range_of(address, before, after, change.direction), pin))
    return replace(change, symbols=symbols_between(older, newer, pair.failure), upstream=tuple(ranges))
