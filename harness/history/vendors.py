"""The families that ship an upstream's code: the edges of their windows, and where their builds came from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from harness.builds.registry import Sources
from harness.builds.selection import runs_here
from harness.history.ancestry import Ancestry
from harness.history.crossing import left_by
from harness.history.origins import Origin
from harness.history.pins import Direction, Pins
from harness.history.repository import NotThere
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.families import Family
from harness.model.records import Record
from harness.model.repros import bare_cell
from harness.model.versions import minor_of
from harness.search.positions import coarse_to_fine
from harness.store.results import Results

MOST_TRIED = 33  # of one vendor's builds, evenly spread: reading a pin may take a fetch


@dataclass(frozen=True)
class MeasuredBuild:
    """A build and its records. The `deciding` ones show that it has the bug, or that it is free of it."""

    build: Build
    records: tuple[Record, ...]
    deciding: tuple[Record, ...]


@dataclass(frozen=True)
class VendorEdge:
    """The nearest measured builds on either side of an edge. `setting` is the family, with what set its cells apart."""

    setting: str
    family: Family
    direction: Direction
    older: MeasuredBuild
    newer: MeasuredBuild

    @property
    def good(self) -> MeasuredBuild:
        return self.older if self.direction == "broke" else self.newer

    @property
    def bad(self) -> MeasuredBuild:
        return self.newer if self.direction == "broke" else self.older

    def __str__(self) -> str:
        return f"{self.setting} ({self.older.build.version} to {self.newer.build.version})"


@dataclass(frozen=True)
class NextBuild:
    """A build worth measuring, after which at most `left` commits would remain.

    If not `exact`, its pin is a guess until it has been installed.
    """

    build: Build
    left: int
    exact: bool


def upstreams_of(family: Family, configured: Iterable[Family]) -> list[str]:
    """The repositories that it pins, and its own if another family pins that."""
    upstreams = [pin.repository for pin in family.upstream]
    if family.repository and any(pin.repository == family.repository for other in configured for pin in other.upstream):
        upstreams.append(family.repository)
    return upstreams


def shared_upstream(families: Iterable[Family], configured: list[Family]) -> str | None:
    """The one that most of these families have, and of those the one that most of all families have."""
    here = Counter(address for family in families for address in upstreams_of(family, configured))
    anywhere = Counter(address for family in configured for address in upstreams_of(family, configured))
    return max(here, key=lambda address: (here[address], anywhere[address]), default=None)


@dataclass(frozen=True)
class VendorBuilds:
    """The builds of the vendors of one upstream, whose repository is at `address`."""

    sources: Sources
    results: Results
    pins: Pins
    address: str

    def origin(self, family: Family, measured: MeasuredBuild, *, in_full: bool) -> Origin:
        """From its records. It is installed again if it is wanted `in_full`, or if its files may name more commits."""
        ran = [record for record in measured.records if record.has_verdict]
        commit = next((record.publication.commit for record in ran if record.publication.commit), None)
        files_say_more = any(pin.installed for pin in family.upstream) or (family.commit_file and not commit)
        if (in_full or files_say_more) and family.has_wheels:
            with suppress(BadInput, Unavailable, Inconclusive):
                return self._installed(family, measured.build, minor_of(ran[-1].python))
        return Origin(family, measured.build, commit)

    def _installed(self, family: Family, recorded: Build, python: str) -> Origin:
        listed = [build for build in self.sources.history(family, family.name, "") if build == recorded]
        if not listed:
            raise Inconclusive(f"{recorded} is no longer listed")
        backends = self.sources.backends
        alone = replace(bare_cell(python), build=listed[0], family=family, exact=True)
        with backends.open(backends.resolve(alone)) as environment:
            return Origin.installed(family, listed[0], environment.site_packages)

    def next_build(self, edges: Iterable[VendorEdge], ancestry: Ancestry, commits: Set[str]) -> NextBuild | None:
        """The unmeasured build that would narrow the range of these commits most."""
        options = []
        for edge in edges:
            with suppress(Inconclusive):  # a host that fails once is not asked about every build
                for build in self._unmeasured(edge):
                    if option := self._option(Origin(edge.family, build), ancestry, commits):
                        options.append(option)
        return min(options, key=lambda option: (option.left, not option.exact), default=None)

    def _option(self, origin: Origin, ancestry: Ancestry, commits: Set[str]) -> NextBuild | None:
        try:
            pinned = self.pins.on_upstream(origin, self.address)
        except NotThere:
            return None
        if pinned.commit not in ancestry.parents:  # newer than all of this history, or on another branch
            return None
        left = left_by(ancestry, commits, pinned.commit)
        return NextBuild(origin.build, left, pinned.exact) if left < len(commits) else None

    def _unmeasured(self, edge: VendorEdge) -> list[Build]:
        """Between its two builds, pre-releases too."""
        try:
            history = list(filter(runs_here, self.sources.history(edge.family, edge.family.name, "")))
        except (BadInput, Inconclusive):
            history = self.results.history(edge.family.name)
        repro = edge.bad.records[0].repro
        ran = {record.build for record in self.results.records if record.repro == repro and record.has_verdict}
        low, high = edge.older.build, edge.newer.build
        between = [build for build in history if low.order < build.order < high.order]
        between = [build for build in between if build.variant == low.variant and build not in ran]
        return [between[index] for index in islice(coarse_to_fine(len(between)), MOST_TRIED)]
