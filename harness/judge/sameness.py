"""Whether an edited repro still shows the original's bug, and whether the good build still accepts it.

Between two builds only the package changes. In a reduction the repro changes, and it can break in new ways that look
much like the bug. So a candidate must satisfy the judge, and also fail as the original did in every trait.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from operator import attrgetter

from harness.judge.judge import Judge
from harness.judge.tracebacks import last_traceback
from harness.model.records import Record, without_numbers

_PARTICULARS = re.compile(r"<.*>|\[.*\]|\(.*\)|[@%][\w.$-]+")  # types, shapes, resources and the names of values
_traits = attrgetter(
    "outcome", "verdict.phase", "verdict.signal", "verdict.exception", "verdict.refusal", "evidence.proof"
)


@dataclass(frozen=True)
class SameBug:
    """The original's bug, as the test of a candidate.

    The `judge` has the original's bad runs as its bad end. `passing` is the original's run on the good build.
    """

    judge: Judge
    failures: tuple[Record, ...]
    passing: Record | None

    def is_shown_by(self, record: Record) -> bool:
        """Of a candidate's run on the bad build."""
        return any(self._is_like(record, failure) for failure in self.failures)

    def is_accepted(self, record: Record) -> bool:
        """Of a run on the good build. That may turn the input down politely, if it did so with the original."""
        ruling, before = self.judge.rule(record), self.passing
        if record.outcome == "clean":
            return ruling.is_good
        if before is None or ruling.is_bad:
            return False
        return (record.outcome, record.verdict.refusal) == (before.outcome, before.verdict.refusal) and _same_words(
            record, before
        )

    def is_good_end(self, record: Record) -> bool:
        """Whether the original's run on a build makes that one a good build, be it older or newer than the bad."""
        return self.judge.with_good_end(record).rule(record, after=self.judge.failures).is_good

    def _is_like(self, record: Record, failure: Record) -> bool:
        ruling = self.judge.rule(record)
        if "clean" in (record.outcome, failure.outcome) or self.judge.rule(failure).figure is not None:
            # Only a criterion can compare these. A slow run is the same bug whether it ended or was stopped.
            return ruling.is_bad and (record.failed == failure.failed or self.judge.criterion.pools)
        if _traits(record) != _traits(failure):
            return False
        if last_traceback(record.evidence.stderr) and not last_traceback(failure.evidence.stderr):
            return False  # the script broke, and then crashed on its way out
        if self.passing is None and _message(record) != _message(failure):
            return False  # with no good build to reject a new mistake, the message must stay to the letter
        return ruling.is_bad or (ruling.differs and _same_words(record, failure))


def _same_words(record: Record, other: Record) -> bool:
    """But for what a reduction changes. An exception with no message has only its line to go by."""
    if record.verdict.signature == record.verdict.exception:
        one, two = re.sub(r"\W", "", record.gist), re.sub(r"\W", "", other.gist)  # however the line is laid out
        return one.startswith(two) or two.startswith(one)
    return _words(record) == _words(other)


def _message(record: Record) -> str:
    """Without the frames that name a silent crash, and without the line that raised an exception."""
    if record.verdict.exception:
        return record.verdict.signature or ""
    return record.verdict.detail or record.verdict.signature or ""


def _words(record: Record) -> str:
    return without_numbers(_PARTICULARS.sub("", _message(record)))


def is_silent(record: Record) -> bool:
    """Whether only its frames tell this failure from another of its kind."""
    return record.outcome == "hang" or (bool(record.verdict.signal) and _message(record) == record.verdict.signal)


def is_own_check(record: Record) -> bool:
    """Whether it is the repro that finds a result wrong, and not the build that crashes, hangs or raises."""
    if record.outcome != "error":
        return record.outcome == "clean"
    traceback = last_traceback(record.evidence.stderr) or last_traceback(record.evidence.stdout)
    if traceback is None:
        return not record.verdict.diagnostic
    if traceback.exception == "AssertionError":
        return True
    if not traceback.frames:
        return False
    innermost = traceback.frames[-1]
    return innermost.is_own and innermost.source.startswith("raise")
