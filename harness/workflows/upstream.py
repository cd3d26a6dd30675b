"""`upstream`: from a repro's records to one upstream range for its break, and one for its fix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.analysis.findings import Finding
from harness.analysis.overview import Overview, Topic
from harness.analysis.standings import Standing
from harness.history.pins import Direction, Pins
from harness.history.upstream import Crosser
from harness.history.vendors import MeasuredBuild, VendorBuilds, VendorEdge, shared_upstream, upstreams_of
from harness.model.builds import came_out_before
from harness.model.commits import Crossing, Upstream
from harness.model.errors import BadInput, suggest
from harness.model.families import Family
from harness.workflows.session import Session


def upstream(session: Session, wanted: str | None, sources: Sequence[str], *, suspects: bool) -> Upstream:
    """Runs no repro: it reads what has been measured."""
    overview = Overview(session.results)
    topic = _topic(session, overview, wanted or session.config.bisect_repro)
    edges, notes = _edges(session, topic)
    if not edges:
        notes.append("No family has a bad and a clean build of it. Measure more with `matrix` or `bisect`.")

    configured = list(session.config.families.values())
    address = shared_upstream({edge.family.name: edge.family for edge in edges}.values(), configured)
    usable = [edge for edge in edges if address in upstreams_of(edge.family, configured)]
    for setting in dict.fromkeys(edge.setting for edge in edges if edge not in usable):
        notes.append(f"{setting} is left out: matrix.yaml does not say where it pins {address or 'an upstream'}.")

    crossings: list[Crossing] = []
    with ExitStack() as held:
        repositories = session.repositories(sources, held)
        if address:
            builds = VendorBuilds(session.sources, session.results, Pins(repositories, address), address)
            crosser = Crosser(builds, overview.repros, session.measurer.scrubber(), suspects=suspects)
            for direction in ("broke", "fixed"):
                if alike := [edge for edge in usable if edge.direction == direction]:
                    crossings += crosser.cross(alike)

    answer = Upstream(topic.title, tuple(crossings), tuple(notes))
    if crossings:
        session.results.add_upstream(answer)
    session.cache.trim()
    return answer


def _topic(session: Session, overview: Overview, wanted: str | None) -> Topic:
    if not wanted:
        raise BadInput("give --repro, or set it under bisect in matrix.yaml.")
    topics = {topic.title: topic for topic in overview.by_repro}
    if found := topics.get(wanted) or topics.get(Path(wanted).stem):
        return found
    raise BadInput(f"--repro: {session.results.folder} has no records of '{wanted}'." + suggest(wanted, topics))


def _edges(session: Session, topic: Topic) -> tuple[list[VendorEdge], list[str]]:
    """Those of every vendor, and a note for each vendor that has the bug and no edge."""
    edges, notes = [], []
    for setting, finding in topic.findings.items():
        if finding.records[0].is_tree:
            notes.append(f"{setting} is left out: a build tree names no commit that it pins.")
            continue
        own = list(_edges_of(finding, session.config.family_of(finding.family or "")))
        if finding.affected and not own:
            notes.append(f"{setting} is left out: no clean build of it marks an edge of its window.")
        edges += own
    return edges, notes


def _edges_of(finding: Finding, family: Family) -> Iterator[VendorEdge]:
    """Not one that another package was shown to cause, or that lies between two branches."""
    sides: list[tuple[Direction, Standing, Standing]] = []
    for window in finding.windows:
        if window.before:
            sides.append(("broke", window.before.standing, window.standings[0]))
        if window.after:
            sides.append(("fixed", window.standings[-1], window.after.standing))
    for direction, older, newer in sides:
        if not (older.disputed or newer.disputed or came_out_before(newer.build, older.build)):
            yield VendorEdge(finding.setting, family, direction, _measured(older), _measured(newer))


def _measured(standing: Standing) -> MeasuredBuild:
    return MeasuredBuild(standing.build, standing.records, tuple(standing.deciding))
