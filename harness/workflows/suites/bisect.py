"""A suite's bisection: which tests differ between the ends, the edge of each, and those as changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from harness.analysis.suites.differences import Difference, differences_between
from harness.analysis.suites.failures import description_of, failure_key
from harness.axes import folders, locks
from harness.axes.answers.conclusion import Conclusion, conclude
from harness.axes.answers.steps import step_of
from harness.axes.answers.suites import about_the_unsearched, change_of_tests, named, no_change, trail_of_tests
from harness.axes.axis import Axis, bounds_of
from harness.axes.question import Question
from harness.axes.registry import choose_axis
from harness.model.bisections import Bisection, Change
from harness.model.errors import BadInput, Inconclusive
from harness.model.records import Record
from harness.model.repros import Cell, Repeat
from harness.model.suites import Suite, SuiteCell
from harness.workflows.bisect.isolate import isolate
from harness.workflows.bisect.run import Answer
from harness.workflows.session import Session
from harness.workflows.suites.one_test import command_for, repro_of_test
from harness.workflows.suites.runs import SuiteRuns
from harness.workflows.suites.searches import TestSearch, TestSearches

MOST_REPORTS = 20


@dataclass(frozen=True)
class SuiteAnswer:
    """All that a suite's bisection gives. `regressions` has the first test of each change for the worse, to report."""

    bisection: Bisection
    probes: list[Record]
    flaky: list[str]
    regressions: list[Answer]


def bisect_suite(session: Session, question: Question, suite: Suite, only: Collection[str] = ()) -> SuiteAnswer:
    """Of every test that differs between the ends, or of `only` those."""
    axis, old, new = _axis_and_ends(session, question, suite)
    bounds = bounds_of(replace(axis.line, good=old, bad=new))
    session.terminal.say(f"Bisecting {suite.name} {axis.heading.scope}. {bounds}")
    runs = SuiteRuns(session)
    searches = TestSearches(session, suite, axis, runs)
    with session.terminal.progress(None):
        differences = _between_ends(runs, [SuiteCell.of(suite, axis.cell(end)) for end in (old, new)], only)
        flaky = dict.fromkeys(record.repro for record in runs.records if record.flaky)
        steady = [each for each in differences if each.test not in flaky]
        searched = searches.search([each for each in steady if each.has_two_sides], old, new)
        flaky |= dict.fromkeys(each.test for each in searched if each.search.trail.flaky)
        searched = [each for each in searched if each.test not in flaky]
        groups = _by_edge([each for each in searched if not each.stop])
        conclusions = [_concluded(session, searches, axis, group[0]) for group in groups]

    changes: list[Change] = []
    regressions: list[Answer] = []
    unanswered = [f"{each.test}: {each.stop}" for each in searched if each.stop]
    for group, found in zip(groups, conclusions, strict=True):
        if not found.answered:
            unanswered.append(" ".join([f"{named([each.test for each in group])}:", found.sentence, *found.notes]))
            continue
        assert found.exhibit
        alike = [each.difference for each in group]
        change = change_of_tests(alike, found.found_changes[0].change, found.exhibit.failure)
        triage = command_for(session, question, suite, group[0], found)
        changes.append(replace(change, notes=(*change.notes, *found.notes), triage=triage))
        if group[0].difference.kind != "newly passes" and len(regressions) < MOST_REPORTS:
            regressions.append(_answer(session, suite, group, found))
    if unsure := [record.repro for record in runs.records if record.outcome == "inconclusive"]:
        unanswered.append(f"An end gave no verdict for {named(unsure)}.")

    bisection = Bisection(
        repro=suite.name,
        family=axis.heading.name,
        python=axis.heading.python,
        answer=" ".join(change.sentence for change in changes) or no_change(runs.columns, bool(steady or flaky)),
        answered=bool(changes) and not unanswered,
        changes=tuple(changes),
        trail=trail_of_tests(axis, searches.tried),
        notes=(*unanswered, *about_the_unsearched(steady, list(flaky)), *session.sources.warnings),
        bounds=bounds,
    )
    session.results.add_bisection(bisection)
    session.cache.trim()
    probes = [record for records in searches.tried.values() for record in records]
    return SuiteAnswer(bisection, probes, list(flaky), regressions)


def _axis_and_ends(session: Session, question: Question, suite: Suite) -> tuple[Axis, int, int]:
    """With no bad end, that is the newest build that can be had."""
    if not question.good:
        raise BadInput("--suite compares two builds. Give the one that you use today with --good.")
    if locks.is_asked(question) and not folders.is_asked(question):
        raise BadInput("--suite searches releases or build trees. For two lock files, give one test with --repro.")
    axis = choose_axis(session, replace(question, repro=suite.name), suite.repro)
    good, bad = axis.line.good, axis.line.bad
    assert good is not None
    if bad is None:
        later = range(len(axis.line.points) - 1, good, -1)
        bad = next((position for position in later if not session.measurer.known(axis.cell(position))), None)
    if bad is None:
        raise BadInput(f"--good: no build is newer than {axis.line.points[good].title}. Give the other end with --bad.")
    return axis, good, bad


def _between_ends(runs: SuiteRuns, ends: list[SuiteCell], only: Collection[str]) -> list[Difference]:
    def differences() -> list[Difference]:
        return [each for each in differences_between(*runs.columns) if each.test in only or not only]

    runs.measure(ends)
    for column in runs.columns:
        if not column.has_answers:
            raise Inconclusive(f"{column.title} cannot be an end: {column.first.verdict.reason}.")
    runs.confirm(differences())
    return differences()


def _by_edge(searches: Sequence[TestSearch]) -> list[list[TestSearch]]:
    """Those with one edge and one failure together, the oldest edge first."""
    groups: dict[tuple[int, object], list[TestSearch]] = defaultdict(list)
    for each in searches:
        edge = each.search.result.edges[0]
        failure = each.search.trail.failure(edge.bad)
        assert failure
        how = edge.good, edge.bad, each.difference.kind, failure_key(failure)
        groups[max(edge.bad, edge.good or 0), how].append(each)
    return [groups[key] for key in sorted(groups, key=lambda key: key[0])]


def _concluded(session: Session, searches: TestSearches, axis: Axis, first: TestSearch) -> Conclusion:
    """One test speaks for its change where the two builds are run with all else equal."""

    def run(requests: Mapping[int, tuple[Cell, Repeat]]) -> dict[int, list[Record]]:
        cells = {position: cell for position, (cell, _) in requests.items()}
        made = searches.run(cells, {position: [(first, repeat)] for position, (_, repeat) in requests.items()})
        return {position: records for (position, _), records in made.items()}

    return conclude(first.search.result, axis, partial(isolate, session, run))


def _answer(session: Session, suite: Suite, group: Sequence[TestSearch], conclusion: Conclusion) -> Answer:
    """As if the first test had been bisected by itself."""
    assert conclusion.exhibit
    first, trail, heading, exhibit = group[0], conclusion.trail, conclusion.axis.heading, conclusion.exhibit
    repro = repro_of_test(session, suite, first.test, first.after, exhibit.cell.family)
    steps = (step_of(trail, at, trail.records(at)) for at in range(len(trail.points)) if trail.has_run(at))
    notes = [f"{first.test}: {description_of(exhibit.failure, worked_before=True)}"]
    if group[1:]:
        notes.append(f"The same change breaks {named([each.test for each in group[1:]])}.")
    if first.difference.kind == "fails otherwise":
        notes.append(f"The good builds fail too, in another way: {description_of(first.difference.sides[0])}.")
        exhibit = replace(exhibit, passing=None)
    bisection = Bisection(
        repro=first.test,
        family=heading.name,
        python=heading.python,
        answer=conclusion.sentence,
        answered=True,
        changes=(conclusion.found_changes[0].change,),
        trail=tuple(step for step in steps if step.runs),
        notes=tuple(notes),
    )
    return Answer(repro, bisection, [], exhibit=exhibit)
