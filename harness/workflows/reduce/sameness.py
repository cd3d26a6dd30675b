"""Whether a candidate's runs show the original's bug, and whether the good build accepts it. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass

from harness.judge.tracebacks import last_traceback
from harness.model.records import Record, without_numbers
from harness.search.criteria import Criterion

_PARTICULARS = re.compile(r"<.*>|\[.*\]|\(.*\)|[@%][\w.$-]+")  # types, shapes, resources and the names of values


@dataclass(frozen=True)
class SameBug:
    """`criterion` has been told of the `failures`, which are the original's. `passing` is its run on the good build."""

    criterion: Criterion
    failures: tuple[Record, ...]
    passing: Record | None

    def is_shown_by(self, record: Record) -> bool:
        return any(self._is_like(record, failure) for failure in self.failures)

    def _is_like(self, record: Record, failure: Record) -> bool:
        if record.outcome == "clean" or failure.outcome == "clean" or self.criterion.figure(failure) is not None:
            return self.criterion.shows_bug(record) and (record.failed == failure.failed or self.criterion.pools)
        traits = ("outcome", "phase", "signal", "exception", "refusal", "proof")
        if any(getattr(record, name) != getattr(failure, name) for name in traits):
            return False
        if last_traceback(record.stderr) and not last_traceback(failure.stderr):
            return False  # the script broke, and then crashed on its way out
        is_it = self.criterion.shows_bug(record) or (self.criterion.differs(record) and _same_words(record, failure))
        return is_it and (self.passing is not None or _message(record) == _message(failure))

    def is_accepted(self, record: Record) -> bool:
        """Of a run on the good build. That may turn the input down politely, if it did so with the original."""
        if record.outcome == "clean":
            return self.criterion.judge(record).meaning == "good"
        before = self.passing
        if not before or self.criterion.shows_bug(record):
            return False
        return (record.outcome, record.refusal) == (before.outcome, before.refusal) and _same_words(record, before)


def _same_words(record: Record, other: Record) -> bool:
    """But for what a reduction changes. An exception with no message has only its line to go by."""
    if record.signature == record.exception:
        one, two = (re.sub(r"\W", "", each.gist) for each in (record, other))  # however the line is laid out
        return one.startswith(two) or two.startswith(one)
    return _words(record) == _words(other)


def _message(record: Record) -> str:
    """Without the frames that name a silent crash, and without the line that raised an exception."""
    return (record.signature if record.exception else record.detail or record.signature) or ""


def _words(record: Record) -> str:
    return without_numbers(_PARTICULARS.sub("", _message(record)))


def is_silent(record: Record) -> bool:
    """Whether only its frames tell this failure from another of its kind."""
    return record.outcome == "hang" or (bool(record.signal) and _message(record) == record.signal)


def is_own_check(record: Record) -> bool:
    """Whether it is the repro that finds a result wrong, and not the build that crashes, hangs or raises."""
    if record.outcome != "error":
        return record.outcome == "clean"
    traceback = last_traceback(record.stderr) or last_traceback(record.stdout)
    if traceback is None:
        return not record.diagnostic
    is_raised = any(frame.is_own and frame.source.startswith("raise") for frame in traceback.frames[-1:])
    return is_raised or traceback.exception == "AssertionError"
