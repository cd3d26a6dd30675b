"""Which axis a question is about."""

from __future__ import annotations

from collections.abc import Callable

from harness.axes import folders, locks, pythons, releases
from harness.axes.axis import Axis
from harness.axes.question import Question, Workspace
from harness.model.repros import Repro

IsAsked = Callable[[Question], bool]
# Raises BadInput for bounds that are not on the axis.
MakeAxis = Callable[[Workspace, Question, Repro], Axis]

# They are asked in turn. A question that none of them claims is about a package's releases.
AXES: tuple[tuple[IsAsked, MakeAxis], ...] = (
    (folders.is_asked, folders.make_axis),
    (locks.is_asked, locks.make_axis),
    (pythons.is_asked, pythons.make_axis),
)


def choose_axis(session: Workspace, question: Question, repro: Repro) -> Axis:
    for is_asked, make_axis in AXES:
        if is_asked(question):
            return make_axis(session, question, repro)
    return releases.make_axis(session, question, repro)


def is_about_releases(question: Question) -> bool:
    return not any(is_asked(question) for is_asked, _ in AXES)
