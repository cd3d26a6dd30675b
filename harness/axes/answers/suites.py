"""What the searches of a suite's tests found, as changes, notes and a trail."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.analysis.suites.differences import Difference, in_groups
from harness.analysis.suites.failures import description_of, fails, remark_on, tally_of, word_of
from harness.analysis.suites.table import Column
from harness.axes.axis import Axis
from harness.model.bisections import Change, Step
from harness.model.errors import abridge
from harness.model.records import Record
from harness.system.text import count

MOST_NAMED = 6  # tests in a note


def change_of_tests(group: Sequence[Difference], change: Change, failure: Record) -> Change:
    """The `change` and the `failure` are those of the first test, which speaks for all that changed with it."""
    difference = group[0]
    sentence = change.sentence.removeprefix(difference.test).replace(f" ({failure.outcome}", f" ({word_of(failure)}", 1)
    if len(group) > 1:
        sentence = sentence.replace(") was fixed ", ") were fixed ", 1)
    notes = [description_of(failure, worked_before=change.direction == "broke")]
    if difference.kind == "fails otherwise":
        sentence = sentence.replace(") broke ", ") began to fail otherwise ", 1)
        notes.append(f"before that, {description_of(difference.sides[0])}")
    remarks = {each.test: remark_on(*each.sides) for each in group}
    notes += [f"{test}: {remark}" for test, remark in remarks.items() if remark][:MOST_NAMED]
    return replace(
        change,
        sentence=(difference.test if len(group) == 1 else count(len(group), "test")) + sentence,
        notes=(*notes, *change.notes),
        tests=tuple(each.test for each in group),
    )


def trail_of_tests(axis: Axis, tried: Mapping[int, Sequence[Record]]) -> tuple[Step, ...]:
    """A build is bad if any test that was searched for fails there."""
    steps = []
    for position in sorted(tried):
        records = [record for record in tried[position] if not record.environment.held]
        latest = list({record.repro: record for record in records}.values())
        taken_as = "good" if any(record.has_verdict for record in latest) else "skipped"
        step = Step(
            version=axis.line.points[position].label,
            label=tally_of(latest),
            runs=1,
            taken_as="bad" if any(map(fails, latest)) else taken_as,
            cached=all(record.filing.cached for record in records),
            position=position,
        )
        steps.append(step)
    return tuple(steps)


def about_the_unsearched(differences: Sequence[Difference], flaky: Sequence[str]) -> list[str]:
    notes = []
    for alike in in_groups(each for each in differences if not each.has_two_sides):
        notes.append(f"{alike[0].kind.capitalize()}: {named([each.test for each in alike])} ({alike[0].description}).")
    if flaky:
        notes.append(f"Set apart as flaky: {named(flaky)}. To search for one, give it with --repro, and add --flaky.")
    return notes


def no_change(ends: Sequence[Column], does_any_differ: bool) -> str:
    between = f"between {ends[0].title} and {ends[1].version}"
    return f"No test was given an edge {between}." if does_any_differ else f"No test differs {between}."


def named(tests: Sequence[str]) -> str:
    return abridge(list(dict.fromkeys(tests)), MOST_NAMED)
