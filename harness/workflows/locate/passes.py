"""Which pass a bug shows in. There are three ways to tell, by what kind of bug it is."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace

from harness.axes.answers.conclusion import Exhibit
from harness.axes.passes import End
from harness.axes.question import Question
from harness.candidates.earlier_runs import EarlierRuns
from harness.candidates.reduction import Reduction
from harness.candidates.services import opt_tool
from harness.judge.hand_overs import HandOverJudge
from harness.judge.hangs import spins
from harness.locate.hand_overs import HandOvers
from harness.locate.slow import slow_pass
from harness.locate.wrong_ir import find_wrong_ir
from harness.model.errors import Inconclusive, Unavailable
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.steps import CompileStep, Steps, is_opt_tool, read_steps, toolchain_of
from harness.pipelines.listed import Listed
from harness.pipelines.phases import Phases
from harness.pipelines.pipeline import Pipeline
from harness.pipelines.printouts import Printouts
from harness.pipelines.tools import NotPrinted, Tools
from harness.probe.confining import why_not
from harness.search.line import Limits
from harness.workflows.locate.failing import failing_pass, with_failing_command
from harness.workflows.session import Session


def find_pass(
    session: Session,
    question: Question,
    exhibit: Exhibit,
    reduced: Reduction | None,
    focus: Collection[str],
    printouts: Printouts,
) -> Location:
    """Where it cannot tell, the location says why. A diff shows the lines that have a text of `focus`."""
    cell, failure = exhibit.cell, exhibit.failure
    if failure.failed and failure.evidence.last_pass and not cell.repro.judging.slower_than:
        location = failing_pass(failure)
        if why_not():
            return location
        return with_failing_command(location, session, cell, failure, reduced, EarlierRuns(printouts.folder))
    if why := why_not():
        return Location(why_no_pass=f"its runs could not be kept from your files: {why}")
    try:
        with ExitStack() as held:
            return _by_running(session, question, exhibit, focus, printouts, held)
    except (NotPrinted, Inconclusive, Unavailable) as cause:
        return Location(why_no_pass=str(cause).rstrip("."))


def _by_running(
    session: Session,
    question: Question,
    exhibit: Exhibit,
    focus: Collection[str],
    printouts: Printouts,
    held: ExitStack,
) -> Location:
    cell, failure, passing = exhibit.cell, exhibit.failure, exhibit.passing
    judging, steps = cell.repro.judging, read_steps(cell.repro.as_run(), cell.family)
    if judging.larger_than:
        raise Inconclusive("memory is not traced to a pass")
    bad = _tools(session, cell, failure, printouts, held)
    good = _tools(session, exhibit.passing_cell, passing, printouts, held) if exhibit.passing_cell and passing else None
    is_about_time = judging.slower_than or spins(failure)
    if is_about_time and (slow := slow_pass(steps, bad, good, failure, passing, session.terminal.say)):
        return slow
    if not (good and passing):
        raise Inconclusive("no build is known to be good, so none can finish what the bad one began")

    session.terminal.say(f"Looking for the pass: {cell.build} begins to compile, and {good.cell.build} finishes.")
    is_flaky = question.flaky or exhibit.is_flaky
    limits = Limits(question.confidence, question.seconds, is_flaky)
    searches = HandOvers(session, HandOverJudge.of(judging, failure), limits, time.monotonic() + question.seconds)
    pipelines = [_pipeline(steps, step, bad, good) for step in steps.compiles]
    location = find_wrong_ir(searches, pipelines, End(good.cell, passing), End(cell, failure), focus)
    return replace(location, hand_overs=len(searches.tried), effect="slow code" if judging.slower_than else "wrong")


def _tools(session: Session, cell: Cell, record: Record, printouts: Printouts, held: ExitStack) -> Tools:
    environment = session.backends.keep_open(session.backends.resolve(cell), held)
    opt, folders = opt_tool(cell.family, cell.repro), [os.path.dirname(environment.python), *environment.tool_folders]
    has_opt = opt and shutil.which(opt, path=os.pathsep.join(folders))  # a family's old builds may lack it
    respelled, watch = record.evidence.respelled, session.terminal.under_way
    return Tools(session.measurer, cell, environment, opt if has_opt else None, printouts, respelled, watch)


def _pipeline(steps: Steps, step: CompileStep, bad: Tools, good: Tools) -> Pipeline:
    toolchain = toolchain_of(bad.cell.family)
    if is_opt_tool(step.tool):
        return Listed(steps, step, bad, good)
    if not (toolchain and toolchain.phases):
        raise Inconclusive(f"matrix.yaml lists no phases for {step.tool}")
    return Phases(steps, step, bad, good, toolchain=toolchain)
