"""Which axis a question is about. They are asked in turn, the most particular first."""

from __future__ import annotations

from harness.model.repros import Repro
from harness.workflows.bisect.axes.axis import AskedAxis, Axis
from harness.workflows.bisect.axes.locks import Locks
from harness.workflows.bisect.axes.pythons import Pythons
from harness.workflows.bisect.axes.releases import Releases
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session

AXES: tuple[type[AskedAxis], ...] = (Locks, Pythons, Releases)


def choose_axis(session: Session, question: Question, repro: Repro) -> Axis:
    return next(axis for axis in AXES if axis.answers(question)).ask(session, question, repro)
