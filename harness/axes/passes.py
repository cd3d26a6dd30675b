"""The axis of a compiler's phases or passes. At each, the bad build hands its module over to the good one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.axes.axis import Axis, Cost, Heading, NoCell, Side
from harness.judge.hand_overs import NOT_FINISHED
from harness.model.confinement import Confinement
from harness.model.digests import digest
from harness.model.errors import Unavailable
from harness.model.records import HAND_OVER, Record
from harness.model.repros import Cell
from harness.pipelines.alone import readable
from harness.pipelines.edits import finishing
from harness.pipelines.pipeline import Pipeline, Stop
from harness.pipelines.tools import NotPrinted
from harness.search.line import Line, Point

COMPILING_SHARE = 0.8  # of the budget. Where the bug is a hang, a compiler that hangs must not pass for it.


@dataclass(frozen=True)
class End:
    """A cell that is known to be good or bad, and the run that showed it."""

    cell: Cell
    record: Record


class Passes(Axis):
    """Position 0 is the `good` end and the last is the `bad` one. Between them are the `stops`, in order."""

    def __init__(self, pipeline: Pipeline, stops: Sequence[Stop], good: End, bad: End) -> None:
        labels = ["the start", *(stop.label for stop in stops), "the end"]
        points = [Point(label, f"the module after {label}") for label in labels]
        # An empty list of suspects says that positions with no answer come in stretches.
        line = Line(points, good=0, bad=len(points) - 1, suspects=())
        super().__init__(Heading("passes", good.record.python), line)
        self.pipeline, self.stops = pipeline, stops
        self.ends = {0: good, len(points) - 1: bad}
        self._is_hang = bad.record.outcome == "hang"
        self._cells = {position: end.cell for position, end in self.ends.items()}

    def stop(self, position: int) -> Stop | None:
        return None if position in self.ends else self.stops[position - 1]

    def cell(self, position: int) -> Cell:
        if position not in self._cells:
            self._cells[position] = self._cell_after(self.stops[position - 1])
        return self._cells[position]

    def _cell_after(self, stop: Stop) -> Cell:
        pipeline = self.pipeline
        try:
            return self.handing_over(readable(pipeline.bad, pipeline.good, stop.module()), stop.flags)
        except NotPrinted as why:
            raise NoCell(pipeline.good.cell, Unavailable(str(why), "no build")) from None

    def handing_over(self, module: str, flags: Sequence[str]) -> Cell:
        """The cell goes by what it is given, so a stored record stands for it however that module came about."""
        pipeline, cell = self.pipeline, self.pipeline.good.cell
        seconds = COMPILING_SHARE * cell.budget if self._is_hang else None
        repro = finishing(pipeline.steps, pipeline.step, flags, module, seconds)
        confinement = cell.confinement or Confinement()
        cell = replace(cell, repro=repro, patterns=(*cell.patterns, NOT_FINISHED), confinement=confinement)
        return cell.with_option(f"{HAND_OVER} {digest(module, flags, pipeline.step.command.start)}")

    def side(self, position: int, record: Record) -> Side:
        return Side(self.heading.name, self.line.points[position].label)

    def cost(self, position: int) -> Cost:
        return Cost.BUILD
