"""A whole bisection, from the user's words to an answer."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, replace

from harness.config.repro import load_command
from harness.model.bisections import Bisection, Change
from harness.model.errors import BadInput
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.files import load_renderer
from harness.workflows.bisect.choose import choose_axis
from harness.workflows.bisect.conclude import Exhibit
from harness.workflows.bisect.header import corpus_header
from harness.workflows.bisect.inquiry import Inquiry, Result
from harness.workflows.bisect.inside import origin_of, with_contents
from harness.workflows.bisect.pairs import key_of
from harness.workflows.bisect.question import Question
from harness.workflows.bisect.with_git import Deepening
from harness.workflows.histories.pins import Pins
from harness.workflows.histories.repositories import Repositories
from harness.workflows.session import Session


@dataclass(frozen=True)
class Answer:
    """`header` would add the repro to the corpus, and `exhibit` is for a bug report."""

    repro: Repro
    bisection: Bisection
    probes: list[Record]
    header: str | None = None
    exhibit: Exhibit | None = None


def bisect(session: Session, question: Question, repro: Repro | None = None) -> Answer:
    repro = repro or repro_of(session, question)
    if repro.judging.same_output and not (question.good or repro.judging.good):
        raise BadInput("--same-output compares with the good end. Give it with --good.")
    if repro.judging.same_output and not question.good:
        question = replace(question, good=repro.judging.good)
    if question.build_command is not None and not (question.commit and question.build_command.strip()):
        raise BadInput("--build-command takes a command, and is for --commit.")
    with ExitStack() as held:
        repositories = Repositories(session, question.sources, held)
        axis = choose_axis(session, question, repro)
        session.terminal.say(f"Bisecting {repro.name} {axis.scope}. {axis.bounds}".strip())
        session.prefetcher.start(load_renderer)
        inquiry = Inquiry(session, question, repro)
        with session.terminal.progress(None):
            result = axis.pursue(inquiry)
            changes = tuple(_look_inside(inquiry, repositories, change, result) for change in result.conclusion.changes)
    found, search = result.conclusion, result.search
    bisection = Bisection(
        repro=repro.name,
        family=axis.name,
        python=axis.python,
        answer=found.sentence,
        answered=found.answered,
        changes=changes,
        trail=tuple(inquiry.steps),
        notes=(*found.notes, *session.catalog.warnings),
        bounds=axis.bounds,
        unit=search.trail.criterion.unit,
        limit=search.trail.criterion.limit,
    )
    session.results.add_bisection(bisection)
    session.cache.trim()
    is_new = found.changes and not repro.expectations and search.reference and search.reference.obstacle is None
    header = corpus_header(search, result.axis, question.match) if is_new and result.axis.has_header else None
    probes = [record for _, record in inquiry.bench.probes]
    return Answer(repro, bisection, probes, header, found.exhibit if found.answered else None)


def _look_inside(inquiry: Inquiry, repositories: Repositories, change: Change, result: Result) -> Change:
    if not (pair := inquiry.pairs.get(key_of(change))):
        return change
    older, newer = (origin_of(inquiry.session, pair.family, release) for release in (pair.older, pair.newer))
    change = with_contents(change, pair, older, newer)
    if not (inquiry.question.asks_for_git and result.conclusion.answered):
        return change
    # Where several packages are guilty, a --source with no name could be any one's.
    families = {
        other.family.name for key in map(key_of, result.conclusion.changes) if (other := inquiry.pairs.get(key))
    }
    pins = Pins(repositories, of_own=len(families) == 1)
    return Deepening(inquiry, pins, change, pair, (older, newer)).run()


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
    if question.match and repro.judging.kinds:
        raise BadInput(f"--match is about failures, and {repro.judging.kinds[0]} about runs that exit 0. Give one.")
    for notice in repro.notices:
        session.terminal.warn(notice)
    return repro
