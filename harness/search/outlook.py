"""What a search will probably ask for after a round, for those who would get it ready."""

from __future__ import annotations

from dataclasses import dataclass, field

from harness.search.bisection import Search
from harness.search.observations import Tally
from harness.search.trail import Round


@dataclass(frozen=True)
class Outlook:
    """`positions` may be run next. `pairs` of a good and a bad position may be the answer."""

    positions: list[int] = field(default_factory=list)
    pairs: list[tuple[int, int]] = field(default_factory=list)


def after(search: Search, current: Round) -> Outlook:
    narrowing = search.narrowing
    if narrowing is None or narrowing.flaky:
        return Outlook()
    if search.reference is None:  # the ends are running, and are probably as claimed
        claims = {narrowing.anchor: Tally(fails=1)}
        if search.good is not None:
            claims[search.good] = Tally(passes=1)
        return Outlook([choice.index for _, choice in narrowing.state(claims) if choice])
    if not search.trail.tally(narrowing.anchor).bad:
        return Outlook()
    state = narrowing.state()
    if not any(choice for _, choice in state):
        return Outlook(pairs=[(edge.good, edge.bad) for edge, _ in state if edge.good is not None])
    futures = [{position: result} for position in current.requests for result in (Tally(fails=1), Tally(passes=1))]
    return Outlook([choice.index for future in futures for _, choice in narrowing.state(future) if choice])
