"""Orders the differences between two environments so that a search for the guilty ones is a bisection. Pure.

A difference may need others: a new release that requires a new dependency, or a new dependency that an old release
forbids. Those that need each other form one group. With every group after those that it needs, each prefix of the
order can be installed, and the prefixes are a line from the good environment to the bad one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set

Group = frozenset[str]


def closure(names: Iterable[str], needs: Mapping[str, Set[str]]) -> frozenset[str]:
    """The names, and all that they need, directly or not."""
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += needs.get(name, ())
    return frozenset(found)


def chain(names: Iterable[str], needs: Mapping[str, Set[str]]) -> list[Group]:
    needed = {name: closure([name], needs) for name in names}
    groups = {frozenset(other for other in needed[name] if name in needed[other]) for name in needed}
    # A group needs all that any group that it needs does, and itself besides, so those that need least go first.
    return sorted(groups, key=lambda group: (len(needed[min(group)]), sorted(group)))
