"""Crosses the vendors' edges of one direction, and says what comes of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.history.ancestry import Ancestry
from harness.history.clues import clues_of
from harness.history.crossing import Crossed, Span, cross, overlapping
from harness.history.origins import Origin, symbols_between
from harness.history.pins import Pinned, range_of, unsettled, why
from harness.history.suspects import line_up
from harness.history.symbols import shared
from harness.history.vendors import VendorBuilds, VendorEdge
from harness.model.commits import Crossing, Range, Vendor, name_of_repository, short
from harness.model.errors import Inconclusive
from harness.model.repros import Repro
from harness.system.text import Scrubber, count


@dataclass(frozen=True)
class Placed:
    """An edge, in the upstream's history."""

    edge: VendorEdge
    older: Pinned
    newer: Pinned
    origins: tuple[Origin, Origin]


class Crosser:
    """The crossing of vendors' edges in their upstream's history. With `suspects`, each range's commits are ranked."""

    def __init__(self, builds: VendorBuilds, repros: Mapping[str, Repro], scrub: Scrubber, *, suspects: bool) -> None:
        self._builds, self._pins, self._address = builds, builds.pins, builds.address
        self._name = name_of_repository(builds.address)
        self._repros, self._scrub, self._suspects = repros, scrub, suspects

    def cross(self, edges: list[VendorEdge]) -> list[Crossing]:
        """One crossing of these edges, which are of one direction, unless a vendor has had the bug more than once."""
        placed, unplaced, notes = self._place(edges)
        ancestry = None
        if placed:
            tips = {side.commit for each in placed for side in (each.older, each.newer)}
            try:
                ancestry = self._pins.repository(self._address).ancestry(sorted(tips))
            except Inconclusive as cause:
                notes.append(self._scrub(why(cause)))
        if not ancestry:
            return [self._without_history(edges, (*(self._vendor(each, None) for each in placed), *unplaced), notes)]

        spans = [
            Span(key, each.older.commit, each.newer.commit, each.older.exact and each.newer.exact)
            for key, each in enumerate(placed)
        ]
        groups = [spans]
        if max(Counter(edge.setting for edge in edges).values()) > 1:
            groups = overlapping(ancestry, spans)
            notes.append("The bug comes and goes, so each edge was crossed only with those that it overlaps.")
        crossings = []
        for group in groups:
            crossing = self._crossing(ancestry, cross(ancestry, group), {span.key: placed[span.key] for span in group})
            crossings.append(replace(_noting(crossing, *notes), vendors=(*crossing.vendors, *unplaced)))
        return crossings

    def _without_history(self, edges: list[VendorEdge], vendors: tuple[Vendor, ...], notes: list[str]) -> Crossing:
        """Any vendor's older pin lacks the change and any newer one has it, so such a pair holds it, in any history.

        The builds' dates only choose a pair that is likely to be close. A fork's pin may hide a revert, so it is left.
        """
        event, direction = _event(edges[0]), edges[0].direction
        edge_of = {edge.setting: edge for edge in edges}
        exact = [vendor for vendor in vendors if vendor.range.exact and vendor.range.good != vendor.range.bad]
        if len(vendors) < 2 or not exact or len(edge_of) < len(edges):
            sentence = f"{event} in {self._name} is unknown, because its history could not be read for any vendor."
            return Crossing(direction, self._address, sentence, vendors=vendors, notes=tuple(notes))

        lower = max(exact, key=lambda vendor: edge_of[vendor.family].older.build.released or "")
        upper = min(exact, key=lambda vendor: edge_of[vendor.family].newer.build.released or "9999")
        after = lower.range.good if direction == "broke" else lower.range.bad
        until = upper.range.bad if direction == "broke" else upper.range.good
        if after == until:
            sentence = f"{event} has no range: {lower.family} and {upper.family} differ on {short(after)} itself."
            return Crossing(direction, self._address, sentence, vendors=vendors, contradiction=True, notes=tuple(notes))
        sentence = (
            f"{event} is in {self._name} after {short(after)} ({edge_of[lower.family].older.build}) and no later than "
            f"{short(until)} ({edge_of[upper.family].newer.build})."
        )
        how_sure = (
            f"How sure: both ends are exact pins, so the range holds the change if that is upstream. Of the "
            f"{count(len(exact), 'vendor')} with exact pins, they are the closest by release date. The history of "
            f"{self._name} could not be read, so the range may not be the narrowest, its commits were not counted, "
            "and the vendors were not checked against each other."
        )
        bounds = range_of(self._address, Pinned(after), Pinned(until), direction)
        # That a vendor's pins were not found in the history has now been said.
        with_pins = tuple(str(edge_of[vendor.family]) for vendor in vendors)
        others = [note for note in notes if not note.startswith(with_pins)]
        return Crossing(direction, self._address, sentence, vendors=vendors, notes=(how_sure, *others), bounds=bounds)

    def _place(self, edges: list[VendorEdge]) -> tuple[list[Placed], list[Vendor], list[str]]:
        """The edges that could be found in the upstream's history, the pins of the others, and why those could not."""
        placed, unplaced, notes = [], [], []
        for edge in edges:
            older = self._builds.origin(edge.family, edge.older, in_full=self._suspects)
            newer = self._builds.origin(edge.family, edge.newer, in_full=self._suspects)
            try:
                before = self._pins.on_upstream(older, self._address)
                after = self._pins.on_upstream(newer, self._address)
                placed.append(Placed(edge, before, after, (older, newer)))
            except Inconclusive as cause:
                notes.append(self._scrub(f"{edge} is left out: {why(cause)}"))
                unplaced += self._as_it_stands(edge, older, newer)
        return placed, unplaced, notes

    def _as_it_stands(self, edge: VendorEdge, older: Origin, newer: Origin) -> list[Vendor]:
        with suppress(Inconclusive):
            return [_vendor(edge, unsettled(self._pins, older, newer, self._address, edge.direction))]
        return []

    def _vendor(self, placed: Placed, ancestry: Ancestry | None) -> Vendor:
        size = len(ancestry.between(placed.older.commit, placed.newer.commit)) if ancestry else None
        return _vendor(placed.edge, range_of(self._address, placed.older, placed.newer, placed.edge.direction, size))

    def _crossing(self, ancestry: Ancestry, crossed: Crossed, placed: dict[int, Placed]) -> Crossing:
        lower, upper = placed[crossed.lower.key], placed[crossed.upper.key]
        direction, vendors = lower.edge.direction, tuple(self._vendor(each, ancestry) for each in placed.values())
        if crossed.clash:
            sentence = self._contradiction([placed[span.key] for span in crossed.clash])
            return Crossing(direction, self._address, sentence, vendors=vendors, contradiction=True)
        commits = crossed.commits
        found = replace(range_of(self._address, lower.older, upper.newer, direction, len(commits)), notes=())
        sentence = (
            f"{_event(lower.edge)} is in {count(len(commits), 'commit')} of {self._name}: after "
            f"{short(lower.older.commit)} ({lower.edge.older.build}) and no later than {short(upper.newer.commit)} "
            f"({upper.edge.newer.build}). The range is {'exact' if found.exact else 'approximate'}."
        )
        crossing = Crossing(direction, self._address, sentence, found, vendors)
        if len(ancestry.between(lower.older.commit, upper.newer.commit)) != len(commits):
            crossing = _noting(crossing, "The pins are on several branches, so the link shows more commits than these.")
        if self._suspects:
            crossing = self._with_suspects(crossing, ancestry, commits, list(placed.values()))
        return self._with_next_build(crossing, ancestry, commits, [each.edge for each in placed.values()])

    def _contradiction(self, clash: list[Placed]) -> str:
        edge = clash[0].edge
        if len(clash) == 1:
            return (
                f"{_event(edge)} has no range: {edge} gains no commit of {self._name}. Its cause there is its own "
                "code, a patch that it carries, or a pin that moved back."
            )
        doubt = "" if all(p.older.exact and p.newer.exact for p in clash) else " Some of these pins are approximate."
        return (
            f"{_event(edge)} has no range: {' and '.join(str(each.edge) for each in clash)} contradict each other, as "
            f"they share no commit of {self._name}. A cherry-pick or a revert would do that, and so would two causes."
        ) + doubt

    def _with_next_build(
        self, crossing: Crossing, ancestry: Ancestry, commits: Set[str], edges: list[VendorEdge]
    ) -> Crossing:
        if len(commits) == 1:
            return crossing
        if not (best := self._builds.next_build(edges, ancestry, commits)):
            return _noting(crossing, "No unmeasured build of these vendors was found to pin a commit inside the range.")
        left = f"{'at most' if best.exact else 'about'} {count(best.left, 'commit')}"
        note = f"Measuring {best.build.requirement} would narrow it most, to {left}."
        return replace(_noting(crossing, note), next_build=best.build.requirement)

    def _with_suspects(
        self, crossing: Crossing, ancestry: Ancestry, commits: Set[str], placed: list[Placed]
    ) -> Crossing:
        edges = [each.edge for each in placed]
        failures = [record for edge in edges for record in edge.bad.deciding]
        failure = max(failures, key=lambda record: (bool(record.evidence.last_pass), bool(record.evidence.stack)))
        repro = self._repros[failure.repro]
        own = [name for edge in edges for name in (*edge.family.packages, *edge.family.modules)]
        symbols = shared([found for each in placed if (found := symbols_between(*each.origins, failure))])
        clues = clues_of(failure, edges[0].good.deciding[0], repro, symbols, own)
        lineup = line_up(self._pins.repository(self._address), ancestry, commits, clues)
        none = [] if lineup.scored else ["No suspects: no commit has anything in common with the failure."]
        return replace(_noting(crossing, *none, *lineup.notes), suspects=lineup.best)


def _event(edge: VendorEdge) -> str:
    return "The break" if edge.direction == "broke" else "The fix"


def _vendor(edge: VendorEdge, found: Range) -> Vendor:
    return Vendor(edge.setting, edge.good.build.version, edge.bad.build.version, found)


def _noting(crossing: Crossing, *notes: str) -> Crossing:
    return replace(crossing, notes=(*crossing.notes, *notes))
