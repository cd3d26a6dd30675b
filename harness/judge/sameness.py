"""Whether an edited repro still shows the original's bug, and whether the good build still accepts it.

Between two builds only the package changes. In a reduction the repro changes, and it can break in new ways that look
much like the bug. So a candidate must satisfy the judge, and also fail as the original did in every trait.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from harness.judge.judge import Judge
from harness.judge.outputs import compare, is_written_in
from harness.judge.tracebacks import last_traceback
from harness.model.judging import Judging
from harness.model.records import Record, without_numbers

_PARTICULARS = re.compile(r"<.*>|\[.*\]|\(.*\)|[@%][\w.$-]+")  # types, shapes, resources and the names of values
_UNANCHORED = re.compile(r"^\^(?![*+?{])|(?<!\\)\$$")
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
            is_bad = ruling.is_bad and (record.failed == failure.failed or self.judge.criterion.pools)
            return is_bad and self._is_as_wrong(record, failure)
        if _traits(record) != _traits(failure):
            return False
        if last_traceback(record.evidence.stderr) and not last_traceback(failure.evidence.stderr):
            return False  # the script broke, and then crashed on its way out
        if self.passing is None and _message(record) != _message(failure):
            return False  # with no good build to reject a new mistake, the message must stay to the letter
        return ruling.is_bad or (ruling.differs and _same_words(record, failure))

    def _is_as_wrong(self, record: Record, failure: Record) -> bool:
        """A candidate that has lost its work also lacks the right output, and differs from its control."""
        now, before = record.evidence, failure.evidence
        if before.agreement is None:
            return True
        if self.passing is None and before.control_output:  # nothing else can tell, so both outputs must stay
            return _is_kept(now.stdout, before.stdout) and _is_kept(now.control_output or "", before.control_output)
        return bool(now.stdout.strip()) or not before.stdout.strip()


def _is_kept(output: str, before: str) -> bool:
    return compare(output, before) != "different"


def spells_out(texts: Iterable[str], judging: Judging) -> set[str]:
    """The criterion's outputs and patterns that stand in a repro's own code, so that it could just print them."""
    code = "\n".join(texts)
    outputs = filter(None, [judging.expected_output, judging.wrong_output])
    patterns = filter(None, [judging.good_if, judging.fail_on])
    found = {text for text in outputs if is_written_in(code, text)}
    return found | {pattern for pattern in patterns if re.search(_UNANCHORED.sub("", pattern), code)}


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
