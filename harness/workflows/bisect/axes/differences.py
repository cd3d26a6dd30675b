"""The differences between two environments, applied one group after another."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from itertools import accumulate

from harness.model.errors import abridge
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.subsets import Group
from harness.search.trail import Point
from harness.system.text import count
from harness.workflows.bisect.axes.axis import Axis, Side
from harness.workflows.bisect.mixing import Mixer


class Differences(Axis):
    """The good environment with the `base` differences, and then with one more of the `groups` at each position."""

    def __init__(self, mixer: Mixer, base: Set[str], groups: list[Group], python: str) -> None:
        self._mixer, self.groups = mixer, groups
        self.sets = list(accumulate(groups, frozenset.union, initial=frozenset(base)))
        self.name, self.python, self.scope = "two environments", python, ""
        labels = [f"only {abridge(sorted(base), 2)}" if base else "good", *(f"up to {min(group)}" for group in groups)]
        self.points = [
            Point(label, f"the environment with {count(len(own), 'change')}")
            for label, own in zip(labels, self.sets, strict=True)
        ]
        self.points[-1] = replace(self.points[-1], title="the bad environment")
        self.points[0] = replace(self.points[0], title=self.points[0].title if base else "the good environment")
        self.good, self.bad = 0, len(groups)

    def cell(self, position: int) -> Cell:
        return self._mixer.cell(self.sets[position])

    def side(self, position: int, record: Record) -> Side:
        return Side("the changes", self.points[position].label)
