"""Where the build is not the cause, goes on between two environments to the packages that are."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from functools import partial

from harness.axes.answers.conclusion import Conclusion, Exhibit, FoundChange, sentence_of
from harness.axes.axis import Axis
from harness.axes.differences import Differences
from harness.axes.mixing import ABSENT, Mixer, Resolved
from harness.axes.versions import Versions
from harness.builds.cells import TODAY
from harness.judge import Judge
from harness.model.bisections import Change
from harness.model.errors import Inconclusive, Unavailable, abridge
from harness.model.repros import Cell
from harness.model.versions import version_of
from harness.search.line import BadEndPasses, GoodEndFails
from harness.search.subsets import Group, closure
from harness.system.text import count
from harness.workflows.bisect.bisector import Bisector
from harness.workflows.session import Session


def find_cause(bisector: Bisector, axis: Axis) -> Conclusion:
    """The whole answer, which may take more searches than the axis's own."""
    if isinstance(axis, Differences):
        return _find_guilty(bisector, axis, None)
    first = bisector.search(axis)
    if axis.is_published and isinstance(first.stop, BadEndPasses):
        return _with_todays_dependencies(bisector, axis, first)
    if not first.environments:
        return first
    cause = _between_cells(bisector, *first.environments, first.same_bug)
    if not cause.answered:
        return replace(first, notes=(*first.notes, cause.sentence))
    found_changes = (*first.found_changes, *cause.found_changes)
    notes = first.notes if first.found_changes else (first.sentence,)
    return replace(
        cause, sentence=sentence_of(found_changes), found_changes=found_changes, notes=(*notes, *cause.notes)
    )


def _with_todays_dependencies(bisector: Bisector, axis: Axis, first: Conclusion) -> Conclusion:
    """A build that is fine as it was released may fail with what it resolves to now."""
    position = axis.line.bad
    if position is None:
        position = max((at for at in axis.line.span if first.trail.tally(at).good), default=None)
    if position is None or not axis.cell(position).dated:
        return first
    dated, backends = axis.cell(position), bisector.session.backends
    today = replace(dated, dated=False).with_option(TODAY)
    try:
        if backends.resolve(dated).versions == backends.resolve(today).versions:
            return first
    except (Unavailable, Inconclusive):
        return first
    bisector.session.terminal.say(f"{dated.build} is not bad with the dependencies of its day. Trying today's.")
    cause = _between_cells(bisector, dated, today, None)
    if isinstance(cause.stop, BadEndPasses):
        return replace(first, notes=("With today's dependencies it is not bad either.",))
    if not cause.found_changes:
        return replace(cause, notes=(first.sentence,))
    note = f"{dated.build} is fine with the dependencies of its day, and fails with today's."
    return replace(cause, notes=(note, *cause.notes))


def _between_cells(bisector: Bisector, good: Cell, bad: Cell, judge: Judge | None) -> Conclusion:
    backends = bisector.session.backends
    mixer = Mixer(Resolved.of(good, backends), Resolved.of(bad, backends))
    bisector.session.terminal.say(f"Going on between the two environments, which differ in {abridge(mixer.names)}")
    return _find_guilty(bisector, Differences.of_all(mixer, backends.interpreter(bad).version), judge)


def _find_guilty(bisector: Bisector, axis: Differences, judge: Judge | None) -> Conclusion:
    """The smallest set of differences that brings the bug, and the release of each."""
    first = bisector.search(axis, judge)
    if not first.answered:
        return Conclusion(first.sentence, False, axis, first.trail, first.found, first.stop)
    guilty, changed, doubts = _guilty_groups(bisector, axis, first)
    found_changes, exhibits = [], []
    for group in guilty:
        for name in sorted(group):
            found_change, exhibit = _narrow(bisector, axis, first, changed, group, name)
            found_changes.append(found_change)
            exhibits.append(exhibit)
    by_package = tuple(sorted(found_changes, key=lambda each: each.change.bad_package or ""))
    notes = [
        f"Of {count(len(axis.mixer.names), 'difference')}, the bug needs only {abridge(sorted(changed))}.",
        *doubts,
    ]
    if len(guilty) > 1:
        notes.append("They fail only together: each was narrowed with the others as in the bad environment.")
    exhibit = next(filter(None, exhibits), first.exhibit)
    return replace(
        first, sentence=sentence_of(by_package), found_changes=by_package, notes=tuple(notes), exhibit=exhibit
    )


def _guilty_groups(
    bisector: Bisector, axis: Differences, first: Conclusion
) -> tuple[list[Group], frozenset[str], list[str]]:
    """Those groups, all the changes that they take, and any doubt.

    The last change that the bug needs is at the edge. With that kept, search again among those before it.
    """
    guilty: list[Group] = []
    latest = first
    while True:
        assert latest.found
        (edge,) = latest.found.edges
        guilty.append(frozenset().union(*axis.groups[edge.good : edge.bad]))
        changed = closure(frozenset().union(*guilty), axis.mixer.needs)
        rest = [group for group in axis.groups[: edge.good] if not group <= changed]
        if not rest:
            return guilty, changed, []
        axis = Differences(axis.heading, axis.mixer, changed, rest)
        latest = bisector.search(axis, first.same_bug)
        if isinstance(latest.stop, GoodEndFails):  # so those found are enough
            return guilty, changed, []
        if not latest.answered:
            return guilty, axis.changed[-1], [f"Other changes may be needed too: {latest.sentence}"]


def _narrow(
    bisector: Bisector, axis: Differences, first: Conclusion, changed: Set[str], group: Group, name: str
) -> tuple[FoundChange, Exhibit | None]:
    """One guilty package's change, to the release if the releases between can be told apart."""
    notes = []
    if mates := sorted(group - {name}):
        notes.append(f"It could not be installed apart from {abridge(mates)}, so the cause may be there.")
    if needed := sorted(closure([name], axis.mixer.needs) - group):
        notes.append(f"It cannot be had without the change to {abridge(needed)}, which is harmless alone.")
    if releases := _releases_of(bisector.session, axis, changed, group, name):
        narrowed = bisector.search(releases, first.same_bug, label=f"{releases.heading.name} {{}}")
        if narrowed.answered:
            (found_change,) = narrowed.found_changes
            change = replace(found_change.change, notes=(*found_change.change.notes, *notes))
            return replace(found_change, change=change), narrowed.exhibit
        notes.append(f"It was not narrowed further: {narrowed.sentence}")

    old, new = axis.mixer.versions(name)
    if old == ABSENT:
        what = f"{name} {new} is added"
    elif new == ABSENT:
        what = f"{name} {old} is removed"
    else:
        what = f"{name} goes from {old} to {new}"
    confidence = first.found_changes[0].change.confidence
    sure = "assuming determinism" if confidence is None else f"confidence {confidence:.1%}"
    sentence = f"{bisector.repro.name} breaks when {what} ({sure})."
    change = Change(old, new, (), confidence, sentence=sentence, good_package=name, bad_package=name)
    return FoundChange(replace(change, notes=tuple(notes))), None


def _releases_of(session: Session, axis: Differences, changed: Set[str], group: Group, name: str) -> Versions | None:
    """The axis of one package's releases between its two versions, if an index has both."""
    old, new = axis.mixer.versions(name)
    if ABSENT in (old, new):
        return None
    family = session.config.family_of(name).on_index()
    low, high = sorted([version_of(old), version_of(new)])
    builds = []
    for build in session.cells.releases(name, family):
        version = version_of(build.version)
        if version in (low, high) or (low < version < high and (session.choices.pre or not build.prerelease)):
            builds.append(build)
    good = next((build for build in builds if version_of(build.version) == version_of(old)), None)
    bad = next((build for build in builds if version_of(build.version) == version_of(new)), None)
    if not (good and bad):
        return None
    cell_of = partial(axis.mixer.cell_with, changed, free=group)
    return Versions(family, builds, cell_of, python=axis.heading.python, good=good, bad=bad)
