"""The releases of CPython that can be had, and from whom."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from harness.model.builds import CONDA_FORGE, PYTHON, Build, minor_of, version_of
from harness.model.errors import Inconclusive
from harness.workflows.session import Session

MACHINE, UV = "this machine", "uv"


@dataclass(frozen=True)
class Offer:
    """`python` is what a cell asks for: a version, or the path of one of this machine's."""

    build: Build
    maker: str
    python: str


def offers_between(session: Session, low: str, high: str) -> dict[str, Offer]:
    """By version, oldest first, from one maker as far as possible, since two makers' builds differ in more than it.

    A bound with no patch level stands for its whole minor version. This machine is enough if it lacks none between.
    """
    threaded = "t" if low.endswith("t") else ""
    minors = [f"3.{minor}{threaded}" for minor in range(version_of(low).minor, version_of(high).minor + 1)]

    def is_wanted(version: str) -> bool:
        is_below = version_of(version) <= version_of(high) or minor_of(version) == high
        is_final = not version_of(version).is_prerelease
        return is_final and minor_of(version) in minors and version_of(low) <= version_of(version) and is_below

    def has_ends(offers: dict[str, Offer]) -> bool:
        return all(any(end in (version, minor_of(version)) for version in offers) for end in (low, high))

    found = session.cache.interpreters.on_machine(minors)
    makers = [{v: Offer(Build(PYTHON.name, v), MACHINE, each.base) for v, each in found.items() if is_wanted(v)}]
    is_whole = (
        len(minors) == 1 and high not in minors and len(makers[0]) > version_of(high).micro - version_of(low).micro
    )
    if not is_whole:
        makers.insert(0, _from_conda(session, is_wanted))
    if not (is_whole or has_ends(makers[0])):
        listed = sorted(filter(is_wanted, session.cache.interpreters.in_uv()), key=version_of)
        if listed and session.cache.interpreters.fetched(listed[-1]):
            makers.insert(0, {version: Offer(Build(PYTHON.name, version), UV, version) for version in listed})
    complete = [offers for offers in makers if has_ends(offers)]
    offers = complete[0].copy() if complete else max(makers, key=len).copy()
    for other in makers:
        offers |= {
            version: offer for version, offer in other.items() if version in (low, high) and version not in offers
        }
    return dict(sorted(offers.items(), key=lambda item: version_of(item[0])))


def _from_conda(session: Session, is_wanted: Callable[[str], bool]) -> dict[str, Offer]:
    try:
        builds = session.backends.conda.builds(PYTHON.name)
    except Inconclusive as cause:
        session.terminal.warn(str(cause))
        return {}
    return {b.version: Offer(replace(b, wheels=()), CONDA_FORGE, b.version) for b in builds if is_wanted(b.version)}
