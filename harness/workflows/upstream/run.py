"""From a repro's records to one upstream range for its break, and one for its fix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from harness.history.pins import Direction, Pins
from harness.model.builds import Family
from harness.model.commits import Upstream
from harness.model.errors import BadInput, suggest
from harness.report.overview import Overview, Topic
from harness.workflows.session import Session
from harness.workflows.upstream.crossings import Crosser
from harness.workflows.upstream.edges import VendorEdge, edges_of

DIRECTIONS: tuple[Direction, ...] = ("broke", "fixed")


def upstream(session: Session, wanted: str | None, sources: Sequence[str], *, suspects: bool) -> Upstream:
    """Runs no repro: it reads what has been measured."""
    overview = Overview(session.results)
    topic = _topic(overview, wanted or session.config.bisect_repro)
    edges: list[VendorEdge] = []
    notes = []
    for setting, finding in topic.findings.items():
        name = next(record.family for standing in finding.standings for record in standing.records)
        edges += (own := list(edges_of(setting, session.config.family_of(name or ""), finding)))
        if finding.affected and not own:
            notes.append(f"{setting} is left out: no clean build of it marks an edge of its window.")
    with ExitStack() as held:
        repositories = session.repositories(sources, held)
        address = _shared_upstream(session, {edge.family.name: edge.family for edge in edges})
        for setting in dict.fromkeys(e.setting for e in edges if address not in _histories(session, e.family)):
            notes.append(f"{setting} is left out: matrix.yaml does not say where it pins {address or 'an upstream'}.")
        answer = Upstream(topic.title, notes=tuple(notes))
        if not edges:
            hint = "No family has a bad and a clean build of it. Measure more with `matrix` or `bisect`."
            answer = replace(answer, notes=(*notes, hint))
        elif address:
            crosser = Crosser(session, Pins(repositories, address), address, overview, suspects=suspects)
            usable = [edge for edge in edges if address in _histories(session, edge.family)]
            groups = ([edge for edge in usable if edge.direction == direction] for direction in DIRECTIONS)
            answer = replace(answer, crossings=tuple(found for own in groups if own for found in crosser.cross(own)))
    if answer.crossings:
        session.results.add_upstream(answer)
    session.cache.trim()
    return answer


def _topic(overview: Overview, wanted: str | None) -> Topic:
    if not wanted:
        raise BadInput("give --repro, or set it under bisect in matrix.yaml.")
    topics = {topic.title: topic for topic in overview.by_repro}
    if found := topics.get(wanted) or topics.get(Path(wanted).stem):
        return found
    raise BadInput(f"--repro: {overview.results.folder} has no records of '{wanted}'." + suggest(wanted, topics))


def _histories(session: Session, family: Family) -> list[str]:
    """Those that it pins, and its own if another family pins that."""
    pinned = {pin.repository for other in session.config.families.values() for pin in other.upstream}
    return [*(pin.repository for pin in family.upstream), *(own for own in pinned if own == family.repository)]


def _shared_upstream(session: Session, families: dict[str, Family]) -> str | None:
    """The one that most of these families have, and of those the one that most of all families have."""
    here, anywhere = (
        Counter(address for family in some.values() for address in _histories(session, family))
        for some in (families, session.config.families)
    )
    return max(here, key=lambda address: (here[address], anywhere[address]), default=None)
