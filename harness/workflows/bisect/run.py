"""A whole bisection, from the user's words to an answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from harness.analysis.attempts import spelling_notes, try_again
from harness.axes.answers.conclusion import Conclusion, Exhibit
from harness.axes.answers.header import corpus_header
from harness.axes.question import Question
from harness.axes.registry import choose_axis
from harness.config.repro import load_command
from harness.model.bisections import Bisection, Change
from harness.model.digests import digest
from harness.model.errors import BadInput
from harness.model.judging import Judging
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.files import load_renderer
from harness.search.line import BadEndPasses
from harness.workflows.bisect.bisector import Bisector
from harness.workflows.bisect.causes import find_cause
from harness.workflows.bisect.inside import look_inside
from harness.workflows.bisect.other_pythons import with_other_pythons
from harness.workflows.session import Session


@dataclass(frozen=True)
class Answer:
    """All that a bisection gives. `header` would add the repro to the corpus, and `exhibit` is for a bug report.

    `exhibits` has one for each change, where it has cells of its own.
    """

    repro: Repro
    bisection: Bisection
    probes: list[Record]
    header: str | None = None
    exhibit: Exhibit | None = None
    exhibits: tuple[Exhibit | None, ...] = ()


# Gives the changes back with their locations, from the exhibit of each.
Locate = Callable[[Sequence[Change], Sequence[Exhibit | None]], list[Change]]


def bisect(session: Session, question: Question, repro: Repro | None = None, locate: Locate | None = None) -> Answer:
    """With `locate`, it goes on to the operation and the pass. A pass is evidence for suspects, so they follow."""
    repro = repro or repro_of(session, question)
    question = _checked(question, repro)
    bisector = Bisector(session, question, repro)
    with ExitStack() as held:
        repositories = session.repositories(question.sources, held)
        axis = choose_axis(session, question, repro)
        heading = axis.heading
        session.terminal.say(f"Bisecting {repro.name} {heading.scope}. {heading.bounds}".strip())
        session.prefetcher.start(load_renderer)
        with session.terminal.progress(None):
            conclusion = with_other_pythons(bisector, find_cause(bisector, axis))
            changes = [each.change for each in conclusion.found_changes]
            exhibits = tuple(each.exhibit for each in conclusion.found_changes)
            if locate and conclusion.answered:
                changes = locate(changes, exhibits)
            changes = look_inside(bisector, repositories, conclusion, changes)
    scale = conclusion.trail.judge.criterion.scale
    bisection = Bisection(
        repro=repro.name,
        family=heading.name,
        python=heading.python,
        answer=_sentence(conclusion, bisector.probes),
        answered=conclusion.answered,
        changes=tuple(changes),
        trail=tuple(bisector.steps),
        notes=(*conclusion.notes, *spelling_notes(bisector.probes), *session.sources.warnings),
        bounds=heading.bounds,
        unit=scale.unit,
        limit=scale.limit,
    )
    session.results.add_bisection(bisection)
    session.cache.trim()
    exhibit = conclusion.exhibit if conclusion.answered else None
    return Answer(repro, bisection, bisector.probes, _header(conclusion, repro, question), exhibit, exhibits)


def _sentence(conclusion: Conclusion, probes: list[Record]) -> str:
    """That no build fails is not known while some could not be fetched."""
    is_from_a_hunt = isinstance(conclusion.stop, BadEndPasses) and conclusion.axis.line.bad is None
    if is_from_a_hunt and (why := try_again(probes)):
        return f"There is no answer yet: {why}"
    return conclusion.sentence


def _checked(question: Question, repro: Repro) -> Question:
    if repro.judging.same_output and not question.good:
        if not repro.judging.good:
            raise BadInput("--same-output compares with the good end. Give it with --good.")
        question = replace(question, good=repro.judging.good)
    if question.build_command is not None and not (question.commit and question.build_command.strip()):
        raise BadInput("--build-command takes a command, and is for --commit.")
    return question


def _header(conclusion: Conclusion, repro: Repro, question: Question) -> str | None:
    """Only for a repro that has none, and whose bug is a run of published builds."""
    found = conclusion.found
    if repro.expectations or not (found and conclusion.found_changes and conclusion.axis.is_published):
        return None
    if found.reference.verdict.obstacle:
        return None
    return corpus_header(found, conclusion.axis, question.match, conclusion.on_other_pythons)


def repro_of(session: Session, question: Question) -> Repro:
    config, staging = session.config, session.choices.staging
    if staging.command and question.repro:
        raise BadInput("give --repro or --run, not both. For a file that the command does not name, add --file.")
    if staging.command:
        repro = load_command(staging)
    elif wanted := question.repro or config.bisect_repro:
        repro = session.repro(wanted, "--repro" if question.repro else config.bisect_origin)
    else:
        raise BadInput("give --repro, or set it under bisect in matrix.yaml.")
    if question.match and repro.judging.kinds and repro.judging.kinds == Judging.of_claim(repro.claim).kinds:
        repro = replace(repro, judging=Judging(), digest=digest(repro.digest, "--match"))  # it overrules the report
    if question.match and repro.judging.kinds:
        raise BadInput(f"--match is about failures, and {repro.judging.kinds[0]} about runs that exit 0. Give one.")
    for notice in repro.notices:
        session.terminal.warn(notice)
    return repro
