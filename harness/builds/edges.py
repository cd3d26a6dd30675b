"""The cells at which a header's claims can be told from any others: both sides of each edge that it names. Pure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from harness.model.builds import Build
from harness.model.repros import Expectation, Repro
from harness.model.versions import python_order

HEAVY_MB = 500


def covering(expectations: Sequence[Expectation], build: Build, python: str) -> tuple[Expectation, ...]:
    return tuple(expectation for expectation in expectations if expectation.covers_build(build, python))


def edge_builds(repro: Repro, history: Sequence[Build], pythons: Sequence[str]) -> list[Build]:
    """Neighbours in `history` of which the header expects different things, less those that fail for another reason.

    A window that is as old as the history begins at its first build.
    """
    own = [expectation for expectation in repro.expectations if not expectation.unrelated]
    others = [expectation for expectation in repro.expectations if expectation.unrelated]
    expected = {build: [covering(own, build, python) for python in pythons] for build in history}
    sides = [build for build in history[:1] if any(expected[build])]
    sides += [build for pair in pairwise(history) if expected[pair[0]] != expected[pair[1]] for build in pair]
    return [
        build
        for build in dict.fromkeys(sides)
        if any(expected[build]) or not all(covering(others, build, python) for python in pythons)
    ]


def telling_pythons(
    repro: Repro, pythons: Sequence[str], named: Sequence[Build], can_run: Callable[[str], bool], *, wide: bool = False
) -> list[str]:
    """One of each range that the header tells apart in `named`, which are one family's builds at its edges.

    With `wide`, a light repro that has several ranges gets them all. The middle Python is preferred and then the
    newest, so that repros share environments.
    """
    own = [expectation for expectation in repro.expectations if not expectation.unrelated]
    others = [expectation for expectation in repro.expectations if expectation.unrelated]
    alike: dict[object, list[str]] = {}
    for python in pythons:
        expected = tuple(covering(own, build, python) for build in named)
        if any(expected) or not all(covering(others, build, python) for build in named):
            alike.setdefault(expected, []).append(python)
    if wide and len(alike) > 1 and repro.memory_mb < HEAVY_MB:
        return list(pythons)
    ordered = sorted(pythons, key=python_order)
    preferred = [ordered[len(ordered) // 2], *reversed(ordered)]
    groups = [sorted(group, key=preferred.index) for group in alike.values() or [list(pythons)]]
    return [next(filter(can_run, group), group[0]) for group in groups]
