"""The location of each change: the operation, and then the pass. Where either cannot be told, it says why."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.axes.question import Question
from harness.candidates.reduction import Reduction
from harness.model.bisections import Change
from harness.model.errors import BadInput
from harness.model.locations import Location, Operations
from harness.workflows.bisect.conclude import Exhibit
from harness.workflows.bisect.run import Answer
from harness.workflows.locate.named import named_operation
from harness.workflows.locate.one_pass import saved
from harness.workflows.locate.passes import find_pass
from harness.workflows.session import Session


@dataclass(frozen=True)
class Locator:
    """Finds locations, and writes their files below `reports`.

    For one of the bad builds, a lit file may have been `captured` already, and the repro `reduced`.
    """

    session: Session
    question: Question
    reports: Path
    captured: Exhibit | None = None
    reduced: Reduction | None = None

    def __call__(self, changes: Sequence[Change], exhibits: Sequence[Exhibit | None]) -> list[Change]:
        """An edge with no good build says less, so it gets a location only if there is no other."""
        shown = [(number, exhibit) for number, exhibit in enumerate(exhibits) if exhibit]
        chosen = [(number, exhibit) for number, exhibit in shown if exhibit.passing] or shown[-1:]
        located = list(changes)
        for number, exhibit in chosen:
            if not changes[number].location:
                located[number] = replace(changes[number], location=self.locate(exhibit))
        return located

    def locate(self, exhibit: Exhibit) -> Location:
        session, build = self.session, exhibit.cell.build
        reduced = self.reduced if self.reduced and self.reduced.cell.build == build else None
        shown = self.captured if self.captured and self.captured.cell.build == build else exhibit
        operations = self._operations(shown, reduced)
        focus = [operations.first.name] if operations.first else []
        location = _with_operations(find_pass(session, self.question, shown, reduced, focus), operations)
        try:
            location, path = saved(location, shown.cell, self.reports / "passes")
        except (BadInput, OSError) as cause:
            return replace(location, command=None, ir=None, notes=(*location.notes, f"Its IR was not saved: {cause}"))
        if path:
            session.terminal.say(f"The IR that the pass is given: {path}")
        return location

    def _operations(self, exhibit: Exhibit, reduced: Reduction | None) -> Operations:
        named = named_operation(exhibit.cell.repro, exhibit.failure, reduced.repro if reduced else None)
        return named or Operations(why_none="nothing in the failure names one, and the input has several")


def locate(
    session: Session,
    question: Question,
    answer: Answer,
    reports: Path,
    *,
    captured: Exhibit | None = None,
    reduced: Reduction | None = None,
) -> Answer:
    """For a bisection that has been shown and stored without its locations. It shows them, and stores it again."""
    bisection, locator = answer.bisection, Locator(session, question, reports, captured, reduced)
    if not answer.exhibit:
        return answer
    if not bisection.changes:
        session.terminal.location(locator.locate(answer.exhibit), answer.exhibit.cell.build.title)
        return answer
    changes = tuple(locator(bisection.changes, answer.exhibits))
    for change, before in zip(changes, bisection.changes, strict=True):
        if change.location and not before.location:
            session.terminal.location(change.location, f"{change.bad_package} {change.bad}")
    if changes != bisection.changes:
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
