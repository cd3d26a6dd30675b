"""Orders the differences between two environments so that a search for the guilty ones is a bisection. Pure.

A difference may need others: a new release that requires a new dependency, or a new dependency that an old release
forbids. Those that need each other form one group. With every group after those that it needs, each prefix of the
order can be installed, and the prefixes are a line from the good environment to the bad one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set

Group = frozenset[str]


def closure(names: Iterable[str], needs: Mapping[str, Set[str]]) -> frozenset[str]:
    found = list(dict.fromkeys(names))
    for name in found:
        found += sorted(needs.get(name, frozenset()) - set(found))
    return frozenset(found)


def chain(names: Iterable[str], needs: Mapping[str, Set[str]]) -> list[Group]:
    reach = {name: closure([name], needs) for name in names}
    groups = {frozenset(other for other in reach[name] if name in reach[other]) for name in reach}
    return sorted(groups, key=lambda group: (len(reach[min(group)]), sorted(group)))
