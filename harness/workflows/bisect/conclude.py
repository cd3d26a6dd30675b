"""From a finished search to what can be claimed."""

from __future__ import annotations

from dataclasses import dataclass

from harness.model.bisections import Change
from harness.model.errors import abridge
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.bisection import Search
from harness.search.trail import Trail
from harness.system.text import count
from harness.workflows.bisect.axes.axis import Axis
from harness.workflows.bisect.bench import Bench
from harness.workflows.bisect.changes import closed_change, open_change
from harness.workflows.bisect.isolate import Isolation, isolate


@dataclass(frozen=True)
class Exhibit:
    """The failing cell at the first change, and the records on either side of it."""

    cell: Cell
    failure: Record
    passing: Record | None = None


@dataclass(frozen=True)
class Conclusion:
    """Where the build was cleared, `environments` are a good and a bad cell with the same build."""

    sentence: str
    answered: bool
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()
    exhibit: Exhibit | None = None
    environments: tuple[Cell, Cell] | None = None


def conclude(search: Search, axis: Axis, bench: Bench) -> Conclusion:
    trail, narrowing = search.trail, search.narrowing
    assert narrowing
    changes: list[Change] = []
    exhibits: list[Exhibit] = []
    acquittals: list[str] = []
    notes: list[str] = []
    all_sure, environments = True, None
    for reach, edge in zip(search.reaches, search.edges, strict=True):
        failure = trail.failure(edge.bad)
        assert failure
        if edge.good is None:
            changes.append(open_change(search, axis, edge, newer=reach.newer))
            exhibits.append(Exhibit(axis.cell(edge.bad), failure))
            if reach.good is not None:
                all_sure = False
                notes.append(
                    f"The good end, {axis.points[reach.good].label}, is no evidence: {_unusable(trail, reach.good)}."
                )
            continue
        sure = edge.confidence is None or edge.confidence >= search.limits.confidence
        all_sure &= sure
        isolation = isolate(search, axis, bench, edge.good, edge.bad) if sure and axis.isolates else Isolation("")
        if objection := axis.objection(edge.good, edge.bad):
            isolation = Isolation(objection, innocent=True)
        if isolation.innocent:
            pair = f"{axis.points[edge.good].label} passes and {axis.points[edge.bad].label} fails"
            verdict = "The build is not the cause" if isolation.environments else "There is no answer"
            acquittals.append(f"{verdict}, although {pair}. {isolation.note}")
            environments = environments or isolation.environments
            continue
        changes.append(closed_change(search, axis, edge, isolation.note, fixed=reach.newer))
        exhibits.append(Exhibit(axis.cell(edge.bad), failure, trail.summary(edge.good)))
        again = [axis.points[at].label for at in narrowing.between(edge.bad, narrowing.anchor) if trail.tally(at).good]
        if again and not narrowing.flaky:
            notes.append(f"The bug comes and goes: {abridge(again)} ran well, so there are more changes.")
    if dropped := [axis.points[position].label for position in narrowing.other_branch]:
        notes.append(f"Left out, as their order of release puts them on another branch: {abridge(dropped)}.")
    if narrowing.unlooked:
        notes.append(
            f"The message varies so much that {count(narrowing.unlooked, 'build')} between its forms went unrun."
        )
    exhibit = min(exhibits, key=lambda exhibit: exhibit.passing is None, default=None)
    if not changes:
        return Conclusion(" ".join(acquittals), answered=False, environments=environments)
    sentence = " ".join(change.sentence for change in changes)
    return Conclusion(
        sentence, all_sure and not acquittals, tuple(changes), (*acquittals, *notes), exhibit, environments
    )


def _unusable(trail: Trail, position: int) -> str:
    record = trail.records[position][-1]
    return f"the repro does not reach the code there ({record.signature})" if record.refusal else record.description
