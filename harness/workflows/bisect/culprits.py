"""From two environments to the smallest set of differences that brings the bug, and the release of each."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from harness.model.bisections import Change
from harness.model.builds import version_of
from harness.model.errors import abridge
from harness.model.repros import Cell
from harness.search.criteria import Criterion
from harness.search.subsets import Group, chain, closure
from harness.search.trail import GoodEndFails
from harness.system.text import count
from harness.workflows.bisect.axes.builds import Builds
from harness.workflows.bisect.axes.differences import Differences
from harness.workflows.bisect.conclude import Conclusion
from harness.workflows.bisect.inquiry import Inquiry, Result
from harness.workflows.bisect.mixing import ABSENT, End, Mixer


def between_cells(inquiry: Inquiry, good: Cell, bad: Cell, criterion: Criterion | None) -> Result:
    backend = inquiry.bench.backend
    mixer = Mixer(End.of(good, backend), End.of(bad, backend))
    inquiry.bench.say(f"Going on between the two environments, which differ in {abridge(mixer.names)}")
    axis = Differences(mixer, frozenset(), chain(mixer.names, mixer.needs), backend.interpreter(bad).version)
    return find_guilty(inquiry, mixer, axis, criterion)


def find_guilty(inquiry: Inquiry, mixer: Mixer, axis: Differences, criterion: Criterion | None) -> Result:
    """The last change that the bug needs is at the edge. With that kept, search again among those before it."""
    first = result = inquiry.search(axis, criterion)
    guilty: list[Group] = []
    doubts: list[str] = []
    while result.conclusion.answered and (edge := result.search.edges[0]).good is not None:
        guilty.append(frozenset().union(*axis.groups[edge.good : edge.bad]))
        base = closure(frozenset().union(*guilty), mixer.needs)
        if not (rest := [group for group in axis.groups[: edge.good] if not group <= base]):
            break
        axis = Differences(mixer, base, rest, axis.python)
        result = inquiry.search(axis, first.same_bug)
        if not (result.conclusion.answered or isinstance(result.stop, GoodEndFails)):
            doubts.append(f"Other changes may be needed too: {result.conclusion.sentence}")
    if not guilty:
        return replace(first, conclusion=Conclusion(first.conclusion.sentence, answered=False))
    changed = closure(frozenset().union(*guilty), mixer.needs) | (axis.sets[-1] if doubts else frozenset())
    narrowed = [_narrow(inquiry, mixer, changed, group, name, first) for group in guilty for name in sorted(group)]
    changes = tuple(sorted((change for change, _ in narrowed), key=lambda change: change.bad_package or ""))
    notes = [f"Of {count(len(mixer.names), 'difference')}, the bug needs only {abridge(sorted(changed))}.", *doubts]
    if len(guilty) > 1:
        notes.append("They fail only together: each was narrowed with the others as in the bad environment.")
    exhibits = [found.conclusion.exhibit for _, found in narrowed if found] + [first.conclusion.exhibit]
    sentence = " ".join(change.sentence for change in changes)
    return replace(first, conclusion=Conclusion(sentence, True, changes, tuple(notes), next(filter(None, exhibits))))


def _narrow(
    inquiry: Inquiry, mixer: Mixer, changed: Set[str], group: Group, name: str, first: Result
) -> tuple[Change, Result | None]:
    """One guilty package's change, to the release if the releases between can be told apart."""
    session, (old, new) = inquiry.session, mixer.versions(name)
    notes = []
    if mates := sorted(group - {name}):
        notes.append(f"It could not be installed apart from {abridge(mates)}, so the cause may be there.")
    if needed := sorted(closure([name], mixer.needs) - group):
        notes.append(f"It cannot be had without the change to {abridge(needed)}, which is harmless alone.")
    family = session.config.family_of(name).on_index()
    low, high = sorted(map(version_of, (old, new)))
    releases = [
        build
        for build in ([] if ABSENT in (old, new) else session.cells.releases(name, family))
        if low <= version_of(build.version) <= high
        and (session.choices.pre or not build.prerelease or version_of(build.version) in (low, high))
    ]
    ends = [next((b for b in releases if version_of(b.version) == version_of(end)), None) for end in (old, new)]
    if all(ends):
        axis = Builds(
            family, releases, lambda b: mixer.cell_with(changed, b, group), first.axis.python, (ends[0], ends[1])
        )
        result = inquiry.search(axis, first.same_bug, named=True)
        if result.conclusion.answered:
            (change,) = result.conclusion.changes
            return replace(change, notes=(*change.notes, *notes)), result
        notes.append(f"It was not narrowed further: {result.conclusion.sentence}")
    what = f"{name} goes from {old} to {new}"
    if ABSENT in (old, new):
        what = f"{name} {new} is added" if old == ABSENT else f"{name} {old} is removed"
    confidence = first.conclusion.changes[0].confidence
    sure = "assuming determinism" if confidence is None else f"confidence {confidence:.1%}"
    sentence = f"{inquiry.repro.name} breaks when {what} ({sure})."
    return Change(
        old, new, (), confidence, sentence=sentence, good_package=name, bad_package=name, notes=tuple(notes)
    ), None
