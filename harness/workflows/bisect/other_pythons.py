"""Where an edge is hidden among builds that have no wheel for this Python, goes on with a Python that they have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from harness.axes.answers.conclusion import Conclusion, FoundChange, sentence_of
from harness.axes.releases import Releases
from harness.model.builds import Build
from harness.model.errors import Unavailable
from harness.model.repros import Cell
from harness.model.versions import minor_of, python_order
from harness.search.positions import Edge
from harness.workflows.bisect.bisector import Bisector


def with_other_pythons(bisector: Bisector, conclusion: Conclusion) -> Conclusion:
    """The conclusion, with each hidden edge as another Python shows it."""
    found = conclusion.found
    if not (found and conclusion.axis.is_published) or found.trail.judge.criterion.relative:
        return conclusion
    if len(found.edges) != len(conclusion.found_changes):  # the build was cleared at one of them
        return conclusion
    for number, edge in enumerate(found.edges):
        conclusion = _follow(bisector, conclusion, number, edge)
    return conclusion


def _follow(bisector: Bisector, whole: Conclusion, number: int, edge: Edge) -> Conclusion:
    """From one Python to the next, for as long as the edge stays hidden. Each must show the bug for itself."""
    latest, tried = whole, {minor_of(whole.axis.heading.python)}
    while axis := _next_axis(bisector, latest, edge, tried):
        python = axis.heading.python
        tried.add(minor_of(python))
        bad = axis.line.points[axis.line.bad or 0].label
        side = "newer" if edge.newer else "older"
        why = f"{side} builds have no wheel for Python {minor_of(latest.axis.heading.python)}"
        bisector.session.terminal.say(f"Going on with Python {python}, since {why}.")
        assert latest.found
        flaky = latest.found.flaky
        other = bisector.search(axis, whole.same_bug, label=f"{{}} (Python {python})", flaky=flaky, retry=flaky)
        if not (other.found and other.answered):
            whole = replace(whole, notes=(*whole.notes, f"Python {python} was tried, since {why}. {other.sentence}"))
            continue
        side_number = int(edge.newer)  # a search from a bad end alone has the older edge, and then the newer
        found_change, other_edge = other.found_changes[side_number], other.found.edges[side_number]
        if edge.good is not None and other_edge.good is None:
            break  # the good build that is known says more
        note = f"Measured on Python {python}, since {why}. {bad} fails in the same way on both."
        change = replace(found_change.change, notes=(note, *found_change.change.notes))
        whole = _with_change(whole, number, replace(found_change, change=change), other)
        latest, edge = other, other_edge
    return whole


def _with_change(whole: Conclusion, number: int, found_change: FoundChange, other: Conclusion) -> Conclusion:
    assert other.found
    changes = (*whole.found_changes[:number], found_change, *whole.found_changes[number + 1 :])
    needs_a_good_build = whole.exhibit and not whole.exhibit.passing and found_change.change.good
    return replace(
        whole,
        sentence=sentence_of(changes),
        found_changes=changes,
        exhibit=other.exhibit if needs_a_good_build else whole.exhibit,
        on_other_pythons=(*whole.on_other_pythons, other.found),
    )


def _next_axis(bisector: Bisector, conclusion: Conclusion, edge: Edge, tried: set[str]) -> Releases | None:
    """From a bad build out through the hidden ones, on the Python at hand that most of them have a wheel for."""
    session, axis, trail = bisector.session, conclusion.axis, conclusion.trail
    beyond = sorted(edge.untested, reverse=not edge.newer)
    hidden = [at for at in beyond if trail.has_run(at) and trail.summary(at).verdict.obstacle == "no wheel"]
    if not hidden or hidden[0] != beyond[0]:
        return None
    hidden_cells = [axis.cell(at) for at in hidden]
    assert conclusion.found
    window = conclusion.found.ordering.stretch(edge.bad, conclusion.found.anchor)
    bad_ones = sorted((at for at in window if trail.tally(at).bad), key=lambda at: abs(at - edge.bad))
    at_hand = [python for python in session.config.pythons if python not in tried]
    at_hand.sort(key=python_order, reverse=not edge.newer)
    fitting = {python: len(_fitting(bisector, hidden_cells, python)) for python in at_hand}
    for python in sorted(filter(fitting.get, at_hand), key=fitting.__getitem__, reverse=True):
        for bad in bad_ones:
            if _fitting(bisector, [axis.cell(bad)], python):
                low, high = sorted([bad, beyond[-1] if edge.good is None else edge.good])
                return _axis_on(bisector, python, axis.cell(bad), [axis.cell(at).build for at in range(low, high + 1)])
    return None


def _fitting(bisector: Bisector, cells: Sequence[Cell], python: str) -> list[Cell]:
    """Those that can run on this Python. None can if it would have to be fetched."""
    session = bisector.session
    interpreter = session.cache.interpreters.installed(python)
    if not (interpreter and interpreter.satisfies(bisector.repro.requires_python)):
        return []
    try:
        return [cell for cell in cells if session.backends.fits(replace(cell, python=python))]
    except Unavailable:
        return []


def _axis_on(bisector: Bisector, python: str, bad: Cell, builds: Sequence[Build]) -> Releases:
    session = bisector.session

    def cell_of(build: Build) -> Cell:
        return session.cells.make(bisector.repro, python, bad.family, build, bisector.question.features)

    version = session.backends.interpreter(cell_of(bad.build)).version
    return Releases(bad.family, builds, cell_of, python=version, good=None, bad=bad.build)
