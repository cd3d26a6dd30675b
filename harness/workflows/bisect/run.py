"""A whole bisection, from the user's words to an answer."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from harness.config.repro import load_command
from harness.model.bisections import Bisection
from harness.model.errors import BadInput
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.files import load_renderer
from harness.runner.prefetch import Prefetcher
from harness.search import criteria, outlook
from harness.search.bisection import Search
from harness.search.narrow import Limits
from harness.search.trail import NoAnswer
from harness.workflows.bisect.axes import choose_axis
from harness.workflows.bisect.axes.axis import Axis
from harness.workflows.bisect.bench import Bench, steps
from harness.workflows.bisect.conclude import Conclusion, Exhibit, conclude
from harness.workflows.bisect.header import corpus_header
from harness.workflows.bisect.isolate import equalized
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session


@dataclass(frozen=True)
class Answer:
    """`header` would add the repro to the corpus, and `exhibit` is for a bug report."""

    repro: Repro
    bisection: Bisection
    probes: list[Record]
    header: str | None = None
    exhibit: Exhibit | None = None


def bisect(session: Session, question: Question) -> Answer:
    repro = _repro(session, question)
    if repro.judging.same_output and not (question.good or repro.judging.good):
        raise BadInput("--same-output compares with the good end. Give it with --good.")
    if repro.judging.same_output and not question.good:
        question = replace(question, good=repro.judging.good)
    axis = choose_axis(session, question, repro)
    ends = (("good", axis.good), ("bad", axis.bad))
    bounds = " ".join(f"--{name} {axis.points[end].label}" for name, end in ends if end is not None)
    session.terminal.say(f"Bisecting {repro.name} {axis.scope}. {bounds}".strip())
    session.prefetcher.start(load_renderer)

    limits = Limits(question.confidence, question.seconds, question.flaky, session.local.jobs)
    sought = criteria.known(repro) if repro.expectations and not (question.match or repro.judging.kinds) else None
    search = Search(axis.points, criteria.asked(question.match, repro.judging), axis.good, axis.bad, limits, sought)
    bench = Bench(session.measurer, session.local, session.results, session.terminal)
    try:
        with session.terminal.progress(None):
            drive(search, axis, bench, session.prefetcher)
            found = conclude(search, axis, bench)
    except NoAnswer as why:
        found = Conclusion(str(why), answered=False)
    bisection = Bisection(
        repro=repro.name,
        family=axis.name,
        python=axis.python,
        answer=found.sentence,
        answered=found.answered,
        changes=found.changes,
        trail=steps(bench.probes, search.trail),
        notes=(*found.notes, *session.catalog.warnings),
        bounds=bounds,
        unit=search.trail.criterion.unit,
        limit=search.trail.criterion.limit,
    )
    session.results.add_bisection(bisection)
    session.cache.trim()
    is_new = found.changes and not repro.expectations and search.reference and search.reference.obstacle is None
    header = corpus_header(search, axis, question.match) if is_new else None
    return Answer(
        repro, bisection, [record for _, record in bench.probes], header, found.exhibit if found.answered else None
    )


def drive(search: Search, axis: Axis, bench: Bench, prefetcher: Prefetcher) -> None:
    """Gives the search what is known of each position, and then every run that it asks for."""
    for position in search.span:
        if known := bench.recall(position, axis.cell(position)):
            search.trail.add(position, [known])
    for current in search.rounds():
        if current.remark:
            bench.say(current.remark)
        ahead = outlook.after(search, current)
        prefetcher.resolve(map(axis.cell, ahead.positions))
        for good, bad in ahead.pairs:
            prefetcher.start(partial(equalized, bench.backend, axis.cell(bad), axis.cell(good)))
        requests = {
            position: (replace(axis.cell(position), stop_after=current.stop_after), repeat)
            for position, repeat in current.requests.items()
        }
        for position, records in bench.run(requests).items():
            search.trail.add(position, records)


def _repro(session: Session, question: Question) -> Repro:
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
