"""The location of each change: the operation, and then the pass. Where either cannot be told, it says why."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.axes.answers.conclusion import Exhibit
from harness.axes.question import Question
from harness.candidates.reduction import Reduction
from harness.judge.failures import fails_a_check
from harness.locate.memory import Located, printouts_beside, recall, remember
from harness.locate.named import in_the_script, named_operation
from harness.locate.one_pass import saved
from harness.model.bisections import Change, locations_in
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.locations import Location, Operations
from harness.model.repros import Cell, Repro
from harness.model.steps import read_steps
from harness.pipelines.printouts import Printouts
from harness.probe.confining import why_not
from harness.system.threads import map_parallel
from harness.workflows.bisect.run import Answer
from harness.workflows.capture import Captured, capture
from harness.workflows.locate.operation import find_operation
from harness.workflows.locate.passes import find_pass
from harness.workflows.session import Session

MUCH_SMALLER = 4  # times fewer lines
NO_COMPILER = "the repro runs no compiler or opt tool that the harness can follow"


@dataclass(frozen=True)
class Locator:
    """Finds locations, and writes their files below `reports`.

    `captured` has what is known to come of the repro on each bad build, and on one it may have been `reduced`.
    Unless a location `is_asked` for, a repro that compiles nothing gets none, and no reason.
    """

    session: Session
    question: Question
    reports: Path
    captured: dict[Build, Captured] = field(default_factory=dict)
    reduced: Reduction | None = None
    is_asked: bool = True

    def __call__(self, changes: Sequence[Change], exhibits: Sequence[Exhibit | None]) -> list[Change]:
        """An edge with no good build says less, so it is tried only if no other names a pass."""
        located = list(changes)
        if any(change.location for change in changes):
            return located
        closed = {number: exhibit for number, exhibit in enumerate(exhibits) if exhibit and exhibit.passing}
        for number, location in self._side_by_side(closed).items():
            located[number] = replace(changes[number], location=location)
        found = [change.location for change in located if change.location]
        open_edges = [(number, exhibit) for number, exhibit in enumerate(exhibits) if exhibit and not exhibit.passing]
        if open_edges and not any(location.passes for location in found):
            number, exhibit = open_edges[-1]
            if (location := self.locate(exhibit)) and (location.passes or not found):
                located[number] = replace(changes[number], location=location)
        return located

    def _side_by_side(self, exhibits: dict[int, Exhibit]) -> dict[int, Location | None]:
        """Each search is mostly one run after another. A window of one build has the same pass at both its edges."""

        def of_build(build: Build) -> dict[int, Location | None]:
            found, exact = {}, None
            for number in (number for number in exhibits if exhibits[number].cell.build == build):
                location = found[number] = exact or self.locate(exhibits[number])
                if location and len(location.passes) == 1:
                    exact = location
            return found

        for exhibit in exhibits.values():
            self._captured(exhibit)  # in turn, since the first gets the folder
        builds = list(dict.fromkeys(exhibit.cell.build for exhibit in exhibits.values()))
        found = map_parallel(of_build, builds, self.session.local.jobs)
        return {number: location for own in found for number, location in own.items()}

    def locate(self, exhibit: Exhibit) -> Location | None:
        cell, captured = exhibit.cell, self._captured(exhibit)
        if not (self.is_asked or cell.repro.compilers or captured.exhibit or captured.flags):
            return None
        if captured.why_not:
            why = f"the script was not captured as IR: {captured.why_not}"
            return Location(why_no_pass=why, why_no_operation=why)
        shown = captured.exhibit or exhibit
        if not (read_steps(shown.cell.repro, cell.family).compiles or shown.failure.evidence.last_pass):
            return Location(why_no_pass=NO_COMPILER, why_no_operation=NO_COMPILER)
        reduced = self.reduced if self.reduced and self.reduced.cell.build == cell.build else None
        script = cell.repro if captured.exhibit else None
        try:
            located = self._remembered(shown, reduced, script)
        except (Inconclusive, Unavailable) as cause:
            why = str(cause).rstrip(".")
            return Location(why_no_pass=why, why_no_operation=why)
        if located.file:
            self.session.terminal.say(f"The IR that the pass is given: {located.file}")
        return located.location

    def _remembered(self, exhibit: Exhibit, reduced: Reduction | None, script: Repro | None) -> Located:
        """An answer is kept unless time may have run out for it. Raises if a build cannot be had just now."""
        session, question, failure = self.session, self.question, exhibit.failure
        cells = [exhibit.cell, exhibit.passing_cell]
        bug = failure.outcome, failure.gist, exhibit.is_flaky, failure.evidence.last_pass, exhibit.right_flags
        how = question.flaky, question.confidence, why_not(), str(self.reports.absolute())
        inputs = script and script.digest, reduced and (reduced.repro.digest, reduced.finished)
        memory = session.memory("locations", cells, (bug, how, inputs))
        if known := recall(memory):
            return known
        printouts, started = printouts_beside(memory), time.monotonic()
        if session.options.fresh:
            printouts.forget()
        with ExitStack() as held:
            for cell in filter(None, cells):
                session.backends.keep_open(session.backends.resolve(cell), held)
            located = self._find(exhibit, reduced, script, printouts)
        if time.monotonic() - started < question.seconds:
            remember(memory, located)
        return located

    def _find(self, exhibit: Exhibit, reduced: Reduction | None, script: Repro | None, printouts: Printouts) -> Located:
        """The `exhibit` may have been captured from a `script`."""
        operations = self._operations(exhibit, reduced)
        if script:
            operations = in_the_script(operations, script)
        focus = [operations.first.name] if operations.first else []
        if reduced and (location := self._in_the_reduced(exhibit, reduced, focus, printouts)):
            return self._saved(_with_operations(location, operations), reduced.cell)
        location = find_pass(self.session, self.question, exhibit, reduced, focus, printouts)
        return self._saved(_with_operations(location, operations), exhibit.cell)

    def _in_the_reduced(
        self, exhibit: Exhibit, reduced: Reduction, focus: Sequence[str], printouts: Printouts
    ) -> Location | None:
        """A model's reduced file compiles far sooner, and its IR fits in a report. None unless that gives one pass."""
        if not (reduced.passing and exhibit.passing_cell and fails_a_check(reduced.record)):
            return None
        if reduced.lines * MUCH_SMALLER > reduced.original_lines:
            return None
        good = replace(exhibit.passing_cell, repro=reduced.repro, confinement=reduced.confinement)
        small = Exhibit(reduced.cell, reduced.record, reduced.passing, good)
        location = find_pass(self.session, self.question, small, None, focus, printouts)
        notes = (*location.notes, "The pass was found with the reduced file.")
        return replace(location, notes=notes) if len(location.passes) == 1 else None

    def _captured(self, exhibit: Exhibit) -> Captured:
        """Each build's own importer may make other IR of a script, so a second edge has a folder of its own."""
        build, folder = exhibit.cell.build, self.reports / "captured"
        if build not in self.captured:
            own = folder / re.sub(r"[^\w.]", "_", build.version) if self.captured else folder
            self.captured[build] = capture(self.session, exhibit, own)
        return self.captured[build]

    def _operations(self, exhibit: Exhibit, reduced: Reduction | None) -> Operations:
        by_values = find_operation(self.session, exhibit, self.question.seconds)
        if by_values and by_values.first:
            return by_values
        named = named_operation(exhibit.cell.repro, exhibit.failure, reduced.repro if reduced else None)
        return named or by_values or Operations(why_none="nothing in the failure names one, and the input has several")

    def _saved(self, location: Location, cell: Cell) -> Located:
        """As the results may hold it: with its IR in a file, and no path of this machine."""
        try:
            location, path = saved(location, cell, self.reports / "passes")
        except (BadInput, OSError) as cause:
            self.session.terminal.warn(f"The IR that the pass is given was not saved: {cause}")
            return Located(replace(location, command=None, ir=None))
        scrub = self.session.measurer.scrubber()
        location = replace(
            location,
            diff=location.diff and scrub(location.diff),
            against_good=location.against_good and scrub(location.against_good),
            command=location.command and scrub(location.command),
            ir=location.ir and scrub(location.ir),
        )
        return Located(location, path)


def locate(
    session: Session, question: Question, answer: Answer, reports: Path, captured: Captured, reduced: Reduction | None
) -> Answer:
    """For a bisection that has been shown and stored. It shows the locations, and stores it again with them."""
    bisection, exhibit = answer.bisection, answer.exhibit
    if not exhibit:
        return answer
    locator = Locator(session, question, reports, {exhibit.cell.build: captured}, reduced, is_asked=False)
    if not bisection.changes:
        with session.terminal.progress(None):
            location = locator.locate(exhibit)
        if location:
            session.terminal.location(location, exhibit.cell.build.title)
        return answer
    with session.terminal.progress(None):
        changes = tuple(locator(bisection.changes, answer.exhibits))
    if changes != bisection.changes:
        for build, location in locations_in(changes):
            session.terminal.location(location, build)
        session.results.add_bisection(replace(bisection, changes=changes))
    return replace(answer, bisection=replace(bisection, changes=changes))


def _with_operations(location: Location, operations: Operations) -> Location:
    first = operations.first
    if first is None:
        return replace(location, why_no_operation=operations.why_none, notes=(*operations.notes, *location.notes))
    return replace(
        location,
        operation=first.name,
        line=first.line,
        file=first.file,
        source=first.source,
        group=operations.group,
        notes=(*operations.notes, *location.notes),
    )
