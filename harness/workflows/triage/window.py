"""The bisection of a triage, with what the search for a failure adds to it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from harness.analysis import attempts
from harness.axes.answers.conclusion import Exhibit
from harness.judge import judge_for
from harness.judge.claims import is_as_claimed
from harness.model.bisections import Bisection, Change
from harness.model.errors import Inconclusive, Unavailable, abridge
from harness.model.repros import Repro
from harness.report.terminal import Terminal
from harness.runner.reuse import Reuse
from harness.workflows.bisect.run import Answer, bisect
from harness.workflows.locate.run import Locator
from harness.workflows.session import Session
from harness.workflows.triage.scout import FirstFailure
from harness.workflows.triage.start import Start
from harness.workflows.triage.survey import output_changes

MOST_BEFORE_ANOTHER_PACKAGE = 25  # builds that were run, none of them good
FURTHER = (
    "A bug that exits 0 takes --expected-output, --control, --fail-on, --good-if, --same-output, --slower-than or "
    "--larger-than. A rare one takes --flaky. --package, --python and --nightly look elsewhere."
)


def find_window(start: Start, others: Iterable[Start], repro: Repro, reports: Path) -> tuple[Start, Answer]:
    """The answer, and the start that led to it. The `others` are tried only while no build of a package is good."""
    answer = _bisected(start, repro, reports)
    if not (start.first_failure and start.others) or _has_a_good_build(answer):
        return start, _shown(start, answer)
    probes, waiting, searched = list(answer.probes), iter(others), set()
    while (ran := sum(record.has_verdict for record in attempts.distinct(probes))) < MOST_BEFORE_ANOTHER_PACKAGE:
        if not (other := next(waiting, None)):
            return start, _shown(start, answer)
        if _has_a_good_build(other_answer := _bisected(other, repro, reports)):
            return other, _shown(other, other_answer)
        probes += other_answer.probes
        searched.add(other_answer.bisection.family)
    if left := [family.name for family in start.others if family.name not in searched]:
        note = f"After {ran} builds with none good, the search did not go on to {abridge(left)}: see --package."
        answer = replace(answer, bisection=replace(answer.bisection, notes=(*answer.bisection.notes, note)))
    return start, _shown(start, answer)


def _has_a_good_build(answer: Answer) -> bool:
    return any(change.good for change in answer.bisection.changes)


def _shown(start: Start, answer: Answer) -> Answer:
    terminal, first_failure = start.session.terminal, start.first_failure
    changes = answer.bisection.changes
    if start.is_last_try and not changes:
        return _nowhere(start, answer)
    if first_failure and not answer.exhibit:
        answer = replace(answer, exhibit=Exhibit(first_failure.cell, first_failure.record))
    if answer.exhibit and (changes or not start.question) and not _has_a_good_build(answer):
        return _everywhere(start, answer)
    if first_failure:
        notes = (*answer.bisection.notes, *_doubts(start, first_failure, changes))
        answer = replace(answer, bisection=replace(answer.bisection, notes=notes))
    terminal.bisection(answer.bisection)
    return answer


def _bisected(start: Start, repro: Repro, reports: Path) -> Answer:
    """Its probes begin with the runs that looked for a failure."""
    first_failure = start.first_failure
    family, python = (first_failure.cell.family.name, first_failure.record.python) if first_failure else ("", "")
    answer = Answer(repro, Bisection(repro.name, family, python, "", answered=False), [])
    if start.question:
        session, question = _recalling(start.session), start.question
        # The pass is evidence against a commit, so for suspects it cannot wait until the repro has been reduced.
        locator = Locator(session, question, reports, is_asked=False) if question.suspects else None
        try:
            answer = bisect(session, question, repro, locator)
        except (Inconclusive, Unavailable) as cause:
            answer = replace(answer, bisection=replace(answer.bisection, answer=f"The bisection stopped: {cause}"))
    seen = {record.filing.id for record in start.scout.tried if record.filing.id}
    return replace(
        answer, probes=[*start.scout.tried, *(probe for probe in answer.probes if probe.filing.id not in seen)]
    )


def _recalling(session: Session) -> Session:
    """One that can reuse what this run has measured so far, too. With --fresh, that is all that it can."""
    results, options = session.results, session.options
    earlier = [r for r in (*results.records, *results.edited) if not options.fresh or r.filing.run == results.run]
    reuse = Reuse(session.cache.claim(), earlier, replace(options, fresh=False))
    return replace(session, measurer=replace(session.measurer, reuse=reuse))


def _doubts(start: Start, first_failure: FirstFailure, changes: tuple[Change, ...]) -> list[str]:
    """Why the failure that was found may not be the user's bug."""
    notes = []
    if first_failure.is_unlike_claim:
        notes.append("This is how the reporter's version fails here. The report shows another failure.")
    elif start.confirmation and not start.confirmation.reproduces:
        notes.append("The reporter's version did not show this failure here, so it may not be the one that they saw.")
    is_a_guess = start.scout.announces and first_failure.record.outcome == "error"
    if is_a_guess and not any(change.good and change.direction == "broke" for change in changes):
        notes.append("No older build passes, so this error may be no bug: only the lack of something that came later.")
    if first_failure.old:
        notes.append(
            "Only old builds fail. If this is not the failure that you saw, give yours with --bad and --python."
        )
    return notes


def _nowhere(start: Start, answer: Answer) -> Answer:
    scout = start.scout
    fails_at_home, out_of_time = start.own is not None, scout.out_of_time
    sentence = attempts.nowhere(scout.repro.name, answer.probes, fails_at_home=fails_at_home, out_of_time=out_of_time)
    is_settled = any(record.outcome == "clean" for record in answer.probes) and not attempts.try_again(answer.probes)
    may_be_in_the_output = scout.announces or (start.confirmation and start.confirmation.is_unjudged)
    hints = (output_changes(scout) if may_be_in_the_output else []) or ([FURTHER] if is_settled else [])
    if is_settled and re.search(r"Assertion [`']", scout.repro.claim.error):
        sentence += " The report shows a failed assertion, and released wheels are mostly built without those."
    return _without_window(start.session.terminal, answer, sentence, *answer.bisection.notes, *hints)


def _everywhere(start: Start, answer: Answer) -> Answer:
    """An error that no build is without is more often the repro's own, so it takes a claim to make it a report."""
    assert answer.exhibit
    terminal = start.session.terminal
    failure, name = answer.exhibit.failure, answer.repro.name
    passing = attempts.passes(answer.probes, judge_for(judging=answer.repro.judging))
    where = f"on every build that ran it on Python {failure.python}" if passing else "everywhere that it was run"
    sentence = f"{name} fails {where}, so no build is known to be good."
    notes = [*attempts.extent_of(answer.bisection), *answer.bisection.notes]
    if other_python := attempts.other_pythons(failure, passing):
        return _without_window(terminal, answer, sentence, other_python, *notes)
    if failure.outcome != "error" or is_as_claimed(failure, answer.repro.claim):
        return _without_window(terminal, answer, sentence, *notes)
    note = (
        "An error on every build may be the repro's own mistake, so it was not reduced and no report was written. "
        "If it is the package's, `reduce` and `bisect` take it as it is."
    )
    return _without_window(terminal, replace(answer, exhibit=None, header=None), sentence, note, *notes)


def _without_window(terminal: Terminal, answer: Answer, sentence: str, *notes: str) -> Answer:
    terminal.show("\nTried", "bold")
    for line in attempts.what_was_tried(answer.probes):
        terminal.show(f"  {line}")
    terminal.show(f"\n{sentence}", "bold")
    for note in notes:
        terminal.show(note)
    return replace(answer, bisection=replace(answer.bisection, answer=sentence, answered=False, notes=notes))
