"""The differences between two environments, applied one group after another."""

from __future__ import annotations

from collections.abc import Sequence, Set

from harness.axes.axis import Axis, Heading, Side
from harness.axes.mixing import Mixer
from harness.model.errors import abridge
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.line import Line, Point
from harness.search.subsets import Group, chain
from harness.system.text import count

NAME = "two environments"


class Differences(Axis):
    """The axis from a good environment to a bad one.

    Its first position is the good one with the `base` differences, and each later one adds one of the `groups`.
    """

    def __init__(self, heading: Heading, mixer: Mixer, base: Set[str], groups: Sequence[Group]) -> None:
        self.mixer, self.groups = mixer, groups
        self.changed = [frozenset(base)]
        if base:
            points = [Point(f"only {abridge(sorted(base), 2)}", _title(base))]
        else:
            points = [Point("good", "the good environment")]
        for group in groups:
            self.changed.append(self.changed[-1] | group)
            title = "the bad environment" if group == groups[-1] else _title(self.changed[-1])
            points.append(Point(f"up to {min(group)}", title))
        super().__init__(heading, Line(points, good=0, bad=len(groups)))

    @classmethod
    def of_all(cls, mixer: Mixer, python: str, scope: str = "", bounds: str = "") -> Differences:
        return cls(Heading(NAME, python, scope, bounds), mixer, frozenset(), chain(mixer.names, mixer.needs))

    def cell(self, position: int) -> Cell:
        return self.mixer.cell(self.changed[position])

    def side(self, position: int, record: Record) -> Side:
        return Side("the changes", self.line.points[position].label)


def _title(changed: Set[str]) -> str:
    return f"the environment with {count(len(changed), 'change')}"
