"""From a finished search to what can be claimed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from harness.axes.answers.changes import closed_change, labels, open_change
from harness.axes.axis import Axis
from harness.axes.pairs import Pair, pair_at
from harness.judge import Judge
from harness.model.bisections import Change
from harness.model.errors import abridge
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.bisection import SearchResult
from harness.search.line import NoAnswer
from harness.search.narrow import MOST_WITHOUT_A_GOOD_ONE
from harness.search.positions import Edge, Tally
from harness.search.trail import Trail
from harness.system.text import count


@dataclass(frozen=True)
class Isolation:
    """What came of running two builds with all else equal. The bad one is `innocent` if they then behave alike.

    In that case `environments` are a good and a bad cell that differ only in what else is installed.
    """

    note: str = ""
    innocent: bool = False
    environments: tuple[Cell, Cell] | None = None


@dataclass(frozen=True)
class Exhibit:
    """What a bug report shows: the cells and the records on either side of the first change.

    Where no build passes, `right_flags` may be those with which the bad one's compiler was seen to avoid the bug.
    `rate` is the share of runs in which the search saw the bug, which its one `failure` cannot tell.
    """

    cell: Cell
    failure: Record
    passing: Record | None = None
    passing_cell: Cell | None = None
    right_flags: tuple[str, ...] | None = None
    rate: float = 1.0

    @property
    def is_flaky(self) -> bool:
        return self.rate < 1 or self.failure.flaky


@dataclass(frozen=True)
class FoundChange:
    """A change, and the two releases that it lies between, if it does. The `exhibit` has its own cells and records."""

    change: Change
    pair: Pair | None = None
    exhibit: Exhibit | None = None


@dataclass(frozen=True)
class Conclusion:
    """What a search comes to. It has the result that was `found`, or else the reason to `stop` short of one."""

    sentence: str
    answered: bool
    axis: Axis
    trail: Trail
    found: SearchResult | None = None
    stop: NoAnswer | None = None
    found_changes: tuple[FoundChange, ...] = ()
    notes: tuple[str, ...] = ()
    exhibit: Exhibit | None = None
    # Where the build was cleared: a good and a bad cell that have the same build.
    environments: tuple[Cell, Cell] | None = None
    # The searches that went on where this Python has no wheels.
    on_other_pythons: tuple[SearchResult, ...] = ()

    @property
    def same_bug(self) -> Judge:
        """The judge for a further search, whose bad end must show the bug as this one's first edge did."""
        assert self.found
        failure = self.trail.failure(self.found.edges[0].bad)
        assert failure
        return self.trail.judge.with_bad_end([failure, self.found.reference])


def sentence_of(found_changes: tuple[FoundChange, ...]) -> str:
    return " ".join(each.change.sentence for each in found_changes)


def conclude(
    found: SearchResult, axis: Axis, isolate: Callable[[SearchResult, Axis, int, int], Isolation]
) -> Conclusion:
    """`isolate` runs a good and a bad position again with all else equal."""
    trail = found.trail
    found_changes: list[FoundChange] = []
    acquittals: list[str] = []
    notes: list[str] = []
    all_sure, environments = True, None
    for edge in found.edges:
        exhibit = _exhibit(found, axis, edge.bad)
        if edge.good is None:
            found_changes.append(FoundChange(open_change(found, axis, edge), exhibit=exhibit))
            given = axis.line.good
            if given is not None and edge.newer == (given > found.anchor):
                all_sure = False
                notes.append(_about_unusable_end(trail, given))
            continue
        is_sure = edge.confidence is None or edge.confidence >= found.limits.confidence
        all_sure = all_sure and is_sure
        isolation = Isolation()
        if objection := axis.objection(edge.good, edge.bad):
            isolation = Isolation(objection, innocent=True)
        elif is_sure and axis.is_published:
            isolation = isolate(found, axis, edge.good, edge.bad)
        if isolation.innocent:
            acquittals.append(_acquittal(trail, edge, isolation))
            environments = environments or isolation.environments
            continue
        change = closed_change(found, axis, edge, [isolation.note] if isolation.note else [])
        exhibit = replace(exhibit, passing=trail.summary(edge.good), passing_cell=axis.cell(edge.good))
        found_changes.append(FoundChange(change, pair_at(found, axis, edge), exhibit))
        notes += _about_more_changes(found, edge)

    if not found_changes:
        return Conclusion(" ".join(acquittals), False, axis, trail, found, environments=environments)
    return Conclusion(
        sentence=sentence_of(tuple(found_changes)),
        answered=all_sure and not acquittals,
        axis=axis,
        trail=trail,
        found=found,
        found_changes=tuple(found_changes),
        notes=(*acquittals, *notes, *_about_other_windows(found), *_about_unrun_builds(found)),
        exhibit=_best_exhibit(found_changes),
        environments=environments,
    )


def _exhibit(found: SearchResult, axis: Axis, bad: int) -> Exhibit:
    """A flaky bug may have shown in the one run that this build had, so the window's other builds count too."""
    trail = found.trail
    failure = trail.failure(bad)
    assert failure
    own = trail.tally(bad)
    window = [tally for tally in map(trail.tally, found.ordering.stretch(bad, found.anchor)) if tally.bad]
    rate = min(tally.fails / (tally.fails + tally.passes) for tally in (own, sum(window, Tally())))
    return Exhibit(axis.cell(bad), failure.with_counts(trail.summary(bad).measures.counts), rate=rate)


def _best_exhibit(found_changes: list[FoundChange]) -> Exhibit | None:
    """One with a good build beside it. With none, the newest bad build is the one that a maintainer would try."""
    closed = [each for each in found_changes if each.change.good]
    newest = [each for each in found_changes if each.change.direction == "fixed"]
    return (closed or newest or found_changes)[0].exhibit


def _acquittal(trail: Trail, edge: Edge, isolation: Isolation) -> str:
    assert edge.good is not None
    good, bad = labels(trail, [edge.good, edge.bad])
    opening = "The build is not the cause" if isolation.environments else "There is no answer"
    return f"{opening}, although {good} passes and {bad} fails. {isolation.note}"


def _about_unusable_end(trail: Trail, good: int) -> str:
    record = trail.records(good)[-1]
    why = (
        f"the repro does not reach the code there ({record.verdict.signature})"
        if record.verdict.refusal
        else record.description
    )
    return f"The good end, {trail.points[good].label}, is no evidence: {why}."


def _about_more_changes(found: SearchResult, edge: Edge) -> list[str]:
    passed = [at for at in found.ordering.stretch(edge.bad, found.anchor) if found.trail.tally(at).good]
    if found.flaky or not passed:
        return []
    return [f"The bug comes and goes: {abridge(labels(found.trail, passed))} ran well, so there are more changes."]


def _about_other_windows(found: SearchResult) -> list[str]:
    inside = {at for edge in found.edges for at in found.ordering.stretch(edge.bad, found.anchor)}
    outside = [at for at in found.ordering.positions if at not in inside and found.trail.tally(at).bad]
    if not outside:
        return []
    return [f"It also fails in the same way on {abridge(labels(found.trail, outside))}, outside this window."]


def _about_unrun_builds(found: SearchResult) -> list[str]:
    notes = []
    if dropped := labels(found.trail, found.ordering.other_branch):
        notes.append(f"Left out, as their order of release puts them on another branch: {abridge(dropped)}.")
    if found.unlooked:
        notes.append(f"The message varies so much that {count(found.unlooked, 'build')} between its forms went unrun.")
    if found.gave_up:
        notes.append(
            f"The search stopped after {MOST_WITHOUT_A_GOOD_ONE} builds, none of them good. "
            "If you know a good one, give it with --good."
        )
    return notes
