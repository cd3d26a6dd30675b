"""Which unmeasured build would narrow a range most."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from harness.builds.selection import runs_here
from harness.history.ancestry import Ancestry
from harness.history.crossing import left_by
from harness.history.origins import Origin
from harness.history.pins import Pins
from harness.history.repository import NotThere
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive
from harness.search.observations import coarse_to_fine
from harness.workflows.session import Session
from harness.workflows.upstream.edges import VendorEdge

MOST_TRIED = 33  # of one vendor's, evenly spread: reading a pin may take a fetch


@dataclass(frozen=True)
class NextBuild:
    """At most `left` commits would remain. If not `exact`, its pin is a guess until it has been installed."""

    build: Build
    left: int
    exact: bool


def next_build(
    session: Session, pins: Pins, address: str, edges: Iterable[VendorEdge], ancestry: Ancestry, commits: Set[str]
) -> NextBuild | None:
    options = []
    for edge in edges:
        with suppress(Inconclusive):  # a host that fails once is not asked about every build
            for build in _unmeasured(session, edge):
                with suppress(NotThere):
                    pinned = pins.on_upstream(Origin(edge.family, build), address)
                    # One that is not in this history is newer than all of it, or on another branch.
                    is_here = pinned.commit in ancestry.parents
                    if is_here and (left := left_by(ancestry, commits, pinned.commit)) < len(commits):
                        options.append(NextBuild(build, left, pinned.exact))
    return min(options, key=lambda option: (option.left, not option.exact), default=None)


def _unmeasured(session: Session, edge: VendorEdge) -> Iterator[Build]:
    """Between its two builds, pre-releases too."""
    try:
        history = [b for b in session.history(edge.family.name, "")[1] if runs_here(b)]
    except (BadInput, Inconclusive):
        history = session.results.history(edge.family.name)
    ran = {r.build for r in session.results.records if r.repro == edge.bad.records[0].repro and r.has_verdict}
    low, high = edge.older.build, edge.newer.build
    between = [b for b in history if low.order < b.order < high.order and b.variant == low.variant and b not in ran]
    return (between[index] for index in islice(coarse_to_fine(len(between)), MOST_TRIED))
