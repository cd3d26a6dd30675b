"""The locations that bisections have found for a bug."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from harness.analysis.overview import Overview, Topic
from harness.model.bisections import Bisection, locations_in
from harness.model.locations import Location


@dataclass(frozen=True)
class Located:
    """Where one repro goes wrong in one bad build."""

    repro: str
    build: str
    location: Location


def locations_of(overview: Overview, topic: Topic, bisections: Sequence[Bisection]) -> list[Located]:
    """The latest for each repro and bad build, with those that say the most first. `bisections` are oldest first."""
    latest: dict[tuple[str, str], Located] = {}
    for repro in topic.repros:
        own = [
            bisection for bisection in bisections if bisection.repro == repro.name and locations_in(bisection.changes)
        ]
        # One from before the repro's code was first run is about other lines.
        runs = (
            r for r in overview.results.records if r.repro == repro.name and r.filing.code_digest == repro.code_digest
        )
        since = min((record.filing.measured_at for record in runs), default="") if own else ""
        for bisection in own:
            for build, location in locations_in(bisection.changes) if bisection.measured_at >= since else ():
                latest[repro.name, build] = Located(repro.name, build, location)
    return sorted(latest.values(), key=_vagueness)


def _vagueness(located: Located) -> tuple[bool, int, bool]:
    location = located.location
    return not location.passes, len(location.passes), not location.operation
