"""Crosses several vendors' ranges of one upstream history.

The commit that made the change is in every newer pin's history and in no older pin's, so it is in the intersection of
what lies between each pair. Only ancestry can say that. A vendor's bump takes commits that are days or weeks old,
so the dates of the bumps, or of the releases, bound nothing.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import combinations

from harness.history.ancestry import Ancestry


@dataclass(frozen=True)
class Span:
    """One vendor's pins on either side of an edge. `key` tells it from the others."""

    key: int
    older: str
    newer: str
    exact: bool = True


@dataclass(frozen=True)
class Crossed:
    """What is left when the vendors' ranges of commits are intersected.

    The `commits` in every span, and the spans that bound them. If there are none, those in `clash` disagree.
    """

    commits: frozenset[str]
    lower: Span
    upper: Span
    clash: tuple[Span, ...] = ()


def cross(ancestry: Ancestry, spans: Sequence[Span]) -> Crossed:
    inside = {span: ancestry.between(span.older, span.newer) for span in spans}
    commits = frozenset.intersection(*inside.values())
    lower = max(spans, key=lambda span: (len(ancestry.held_by(span.older)), span.exact))
    upper = min(spans, key=lambda span: (len(ancestry.held_by(span.newer)), not span.exact))
    if commits:
        return Crossed(commits, lower, upper)
    groups = (group for size in (1, 2, len(spans)) for group in combinations(spans, size))
    clash = next(group for group in groups if not frozenset.intersection(*(inside[span] for span in group)))
    return Crossed(commits, lower, upper, clash)


def overlapping(ancestry: Ancestry, spans: Sequence[Span]) -> list[list[Span]]:
    """For a bug that came more than once: the groups of spans that share commits, oldest first."""
    groups: list[tuple[set[str], list[Span]]] = []
    for span in spans:
        commits, members = set(ancestry.between(span.older, span.newer)), [span]
        for group in [group for group in groups if group[0] & commits]:
            groups.remove(group)
            commits, members = commits | group[0], group[1] + members
        groups.append((commits, members))
    return sorted((members for _, members in groups), key=lambda members: len(ancestry.held_by(members[0].newer)))


def left_by(ancestry: Ancestry, commits: Set[str], pin: str) -> int:
    """How many of the commits remain, at worst, once a build with this pin has been measured."""
    held = len(commits & ancestry.held_by(pin))
    return max(held, len(commits) - held)
