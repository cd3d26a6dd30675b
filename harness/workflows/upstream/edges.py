"""The edges that the records show of each vendor's window, and where their builds came from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from harness.history.origins import Origin
from harness.history.pins import Direction
from harness.model.builds import Family, came_out_before, minor_of
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.report.conclusions import Finding
from harness.report.standings import Standing, windows_of
from harness.workflows.session import Session


@dataclass(frozen=True)
class VendorEdge:
    """The nearest measured builds on either side. `setting` is the family, with whatever set its cells apart."""

    setting: str
    family: Family
    direction: Direction
    older: Standing
    newer: Standing

    @property
    def good(self) -> Standing:
        return self.older if self.direction == "broke" else self.newer

    @property
    def bad(self) -> Standing:
        return self.newer if self.direction == "broke" else self.older

    def __str__(self) -> str:
        return f"{self.setting} ({self.older.build.version} to {self.newer.build.version})"


def edges_of(setting: str, family: Family, finding: Finding) -> Iterator[VendorEdge]:
    """Not one that another package was shown to cause, or that lies between two branches."""
    standings = finding.standings
    clean = [n for n, standing in enumerate(standings) if standing.measured and standing.state == "clean"]
    for window in windows_of(standings):
        edges = []
        if before := [n for n in clean if n < window.start]:
            edges.append(VendorEdge(setting, family, "broke", standings[before[-1]], standings[window.start]))
        if after := [n for n in clean if n >= window.stop]:
            edges.append(VendorEdge(setting, family, "fixed", standings[window.stop - 1], standings[after[0]]))
        for edge in edges:
            if not (edge.older.disputed or edge.newer.disputed or came_out_before(edge.newer.build, edge.older.build)):
                yield edge


def origin_of(session: Session, family: Family, standing: Standing, *, in_full: bool) -> Origin:
    """From its records. It is installed again, alone, if it is wanted `in_full` or its files may name more commits."""
    ran = [record for record in standing.records if record.has_verdict]
    commit = next((record.commit for record in ran if record.commit), None)
    is_told = any(pin.installed for pin in family.upstream) or (family.commit_file and not commit)
    if (in_full or is_told) and not family.conda:
        with suppress(BadInput, Unavailable, Inconclusive):
            return _installed(session, family, standing, ran[-1])
    return Origin(family, standing.build, commit)


def _installed(session: Session, family: Family, standing: Standing, record: Record) -> Origin:
    if not (build := next((b for b in session.history(family.name, "")[1] if b == standing.build), None)):
        raise Inconclusive(f"{standing.build} is no longer listed")
    cell = Cell(Repro("", "", "", ""), minor_of(record.python), build, family, 0, exact=True)
    with session.backends.open(session.backends.resolve(cell)) as environment:
        return Origin.installed(family, build, environment.site_packages)
