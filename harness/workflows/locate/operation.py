"""The operation whose value is the first to be wrong."""

from __future__ import annotations

import time

from harness.axes.answers.conclusion import Exhibit
from harness.candidates.operation import Search, start_of
from harness.candidates.programs import may_have_wrong_values
from harness.candidates.runs import Runs
from harness.model.confinement import Confinement
from harness.model.errors import Inconclusive, Unavailable
from harness.model.locations import Operations
from harness.probe.confining import why_not
from harness.reduce.problem import OutOfTime
from harness.workflows.reduce import search_progress
from harness.workflows.session import Session


def find_operation(session: Session, exhibit: Exhibit, seconds: float) -> Operations | None:
    """None unless the repro compiles IR and runs it, and the failure may be that of wrong values."""
    bad, good, right_flags = exhibit.cell, exhibit.passing_cell, exhibit.right_flags
    if not may_have_wrong_values(bad, exhibit.failure):
        return None
    if why := why_not():
        return Operations(why_none=f"edited versions of the repro could not be kept from your files: {why}")
    if exhibit.is_flaky:
        return Operations(why_none="its results are wrong only now and then")
    try:
        progress = search_progress(session, bad, good, right_flags)
        if known := progress.operations():
            return known
        session.terminal.say(f"\nLooking for the operation that goes wrong on {bad.build}.")
        confinement = bad.confinement or Confinement(hides_leftovers=False)
        with Runs(session.measurer, confinement, progress.runs) as runs, session.terminal.under_way(bad):
            start = start_of(runs, bad, good, right_flags)
            return Search(start, session.local.jobs, time.monotonic() + seconds, progress).run()[0]
    except (Inconclusive, Unavailable) as cause:
        return Operations(why_none=str(cause))
    except OutOfTime:
        return Operations(why_none="the time limit passed, and the same command goes on from there")
