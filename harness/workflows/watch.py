"""Bisects what a check has found to be new, and writes a bug report for each change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.analysis.suites.differences import Difference
from harness.axes.question import Question
from harness.model.bisections import Bisection
from harness.model.errors import BadInput, Inconclusive, abridge
from harness.model.repros import Cell
from harness.model.suites import Suite
from harness.workflows.bisect.run import Answer, bisect
from harness.workflows.bug_reports import write_bug_report
from harness.workflows.session import Session
from harness.workflows.suites.bisect import bisect_suite

MOST_BISECTIONS = 10


@dataclass
class Bisected:
    """What came of bisecting the new failures. `notes` say why one was not."""

    bisections: list[Bisection] = field(default_factory=list)
    bug_reports: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def bisect_news(
    session: Session, news: Sequence[Difference], cells: Sequence[Cell], suite: Suite | None, reports: Path
) -> Bisected:
    """Each repro or test once: from its build in the baseline to the oldest of those on which it is new."""
    found, unsearchable = Bisected(), []
    questions: dict[tuple[Question, str], list[str]] = defaultdict(list)
    seen = set()
    for each in sorted(news, key=lambda each: each.sides[-1].order):
        new = each.sides[-1]
        if (each.test, new.family) not in seen:
            seen.add((each.test, new.family))
            if question := _question(each, cells, is_of_a_suite=bool(suite)):
                questions[question, "" if suite else each.test].append(each.test)
            else:
                unsearchable.append(each.test)
    if unsearchable:
        found.notes.append(
            f"Not bisected, as the baseline has no other release that passes: {abridge(unsearchable, 6)}."
        )

    for (question, _), tests in list(questions.items())[:MOST_BISECTIONS]:
        try:
            bisection, answers = _bisect(session, question, tests, cells, suite)
        except (BadInput, Inconclusive) as why:  # as when the baseline's nightly build has expired
            found.notes.append(f"Not bisected: {abridge(tests, 6)}. {why}")
            continue
        found.bisections.append(bisection)
        found.bug_reports += filter(None, (write_bug_report(session, answer, reports) for answer in answers))
    if len(questions) > MOST_BISECTIONS:
        found.notes.append(f"Only the first {MOST_BISECTIONS} of {len(questions)} were bisected.")
    return found


def _question(difference: Difference, cells: Sequence[Cell], *, is_of_a_suite: bool) -> Question | None:
    old, new = difference.old, difference.sides[-1]
    if not old or old.build == new.build or old.is_tree or new.is_tree:
        return None
    if difference.kind == "fails otherwise" and not is_of_a_suite:  # the good end of a repro's search has to pass
        return None
    own = (cell for cell in cells if cell.build == new.build)
    return Question(
        good=old.version,
        bad=new.version,
        package=new.family,
        repro=new.variant.suite or new.repro,
        python=None if new.is_python else new.python,
        features=next((cell.features for cell in own), ()),
    )


def _bisect(
    session: Session, question: Question, tests: list[str], cells: Sequence[Cell], suite: Suite | None
) -> tuple[Bisection, list[Answer]]:
    if suite:
        of_suite = bisect_suite(session, question, suite, set(tests))
        return of_suite.bisection, of_suite.regressions
    answer = bisect(session, question, next(cell.repro for cell in cells if cell.repro.name == question.repro))
    return answer.bisection, [answer]
