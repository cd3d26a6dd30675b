"""One module for each thing that can be bisected. `choose_axis` asks them in turn, the most particular first."""

from __future__ import annotations

from harness.model.repros import Repro
from harness.workflows.bisect.axes.axis import Axis
from harness.workflows.bisect.axes.releases import Releases
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session

AXES: tuple[type[Axis], ...] = (Releases,)


def choose_axis(session: Session, question: Question, repro: Repro) -> Axis:
    return next(axis for axis in AXES if axis.answers(question)).ask(session, question, repro)
