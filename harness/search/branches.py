"""Edges beside a backport, which has a lower version than releases that came out before it.

Each check returns the positions that are no part of this bug's history, or a run that would tell.
"""

from __future__ import annotations

from collections.abc import Sequence, Set

from harness.model.repros import Repeat
from harness.search.observations import Edge
from harness.search.trail import NoAnswer, Round, Trail


def check_fix(trail: Trail, order: Sequence[int], edge: Edge, given: Set[int]) -> set[int] | Round:
    """A release cannot be the fix of one that came out after it."""
    earlier = trail.points[edge.bad].preceded_by
    if edge.good not in earlier:
        return set()
    backports = {at for at in order if edge.good in trail.points[at].preceded_by}
    if trail.anchor not in backports:
        return backports  # the bug is older than both, so the fix came on the main line
    if good := min(earlier & given, default=None):
        backport = trail.points[edge.bad].label
        raise NoAnswer(f"{trail.points[good].title} came out before {backport}, which fails, so it is not the fix.")
    return set(earlier)


def check_break(trail: Trail, order: Sequence[int], edge: Edge, given: Set[int]) -> set[int] | Round:
    """A backport may be good only because it has the fix. The last release before the branch shows whether."""
    assert edge.good is not None
    backports = {at for at in order if edge.bad in trail.points[at].preceded_by}
    trunk = [at for at in order[: order.index(edge.good)] if at not in backports]
    if edge.good not in backports or backports & given or not trunk:
        return set()
    if not trail.records[trunk[-1]]:
        return Round({trunk[-1]: Repeat()}, f"{trail.points[edge.good].label} is a backport: trying before its branch")
    return backports if trail.tally(trunk[-1]).bad else set()
