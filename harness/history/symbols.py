"""Which imported symbols differ between two builds, the most telling first."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set

from harness.model.commits import Symbols

MOST_NAMED = 30
INTERPRETER, PLAIN, MANGLED, TOOLCHAIN = range(4)  # kinds of symbol, the most telling first
# The compiler and the C++ library bring these. No line of source names them.
_OF_THE_TOOLCHAIN = re.compile(r"__|_ITM_|_IO_|_Unwind|_Z[A-Z]*S[a-z]|_Z(n[aw]|d[al]|T[VTIS])")

Imports = Mapping[str, Set[str]]  # by library


def compare(older: Imports, newer: Imports, loaded: Set[str], failure: str) -> Symbols | None:
    """Of the `loaded` libraries, or of all if none is known to be. `failure` is its message and stack."""
    if not (libraries := {*older, *newer}):
        return None
    chosen = libraries & loaded or libraries
    added, removed = _gained(older, newer, chosen), _gained(newer, older, chosen)
    mentioned = set(re.findall(r"[\w-]+", failure))

    def ranked(changes: dict[str, list[str]]) -> list[str]:
        def rank(name: str) -> tuple[object, ...]:
            # What many libraries gained at once came with a shared header or a new binding generator.
            on_stack = not mentioned.isdisjoint(changes[name])
            return _kind(name) == TOOLCHAIN, name not in mentioned, not on_stack, _kind(name), len(changes[name]), name

        return sorted(changes, key=rank)[:MOST_NAMED]

    more_added, more_removed = (max(0, len(changes) - MOST_NAMED) for changes in (added, removed))
    changed = sorted({library for changes in (added, removed) for own in changes.values() for library in own})
    return Symbols(tuple(ranked(added)), tuple(ranked(removed)), more_added, more_removed, tuple(changed))


def shared(vendors: Sequence[Symbols]) -> Symbols:
    """Those that changed for the most vendors come first, and the rest keep their order."""

    def ranked(lists: list[tuple[str, ...]]) -> tuple[str, ...]:
        return tuple(name for name, _ in Counter(name for names in lists for name in names).most_common(MOST_NAMED))

    added, removed = ranked([each.added for each in vendors]), ranked([each.removed for each in vendors])
    return Symbols(added, removed, libraries=ranked([each.libraries for each in vendors]))


def _kind(name: str) -> int:
    if re.match("_?Py", name):
        return INTERPRETER
    if _OF_THE_TOOLCHAIN.match(name):
        return TOOLCHAIN
    return MANGLED if name.startswith("_Z") else PLAIN


def is_named_in_source(name: str) -> bool:
    return _kind(name) in (INTERPRETER, PLAIN)


def _gained(before: Imports, after: Imports, libraries: Set[str]) -> dict[str, list[str]]:
    """Each symbol's libraries.

    A new library may be an old one renamed or split, so it is compared with them all. One that has gone may have been
    merged into any other.
    """
    anywhere = frozenset[str]().union(*before.values())
    merged = frozenset[str]().union(*(before[library] for library in before.keys() - after.keys()))
    gained = defaultdict(list)
    for library in sorted(libraries & after.keys()):
        for name in after[library] - before.get(library, anywhere) - merged:
            gained[name].append(library)
    return gained
