"""The judge of a run in which a good build finishes a module that the bad one began."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.judge.criteria import criterion_for
from harness.judge.judge import Judge
from harness.judge.ruling import Ruling
from harness.model.judging import Judging
from harness.model.records import Record

NOT_FINISHED = "the module that was handed over did not compile"  # what such a run prints, if so


@dataclass(frozen=True)
class HandOverJudge(Judge):
    """A module from the middle of a pipeline can fail in many ways of its own, and none of them is the bug.

    So a compiler that does not get through it says nothing, however it ends. And a failure that is unlike the bad
    build's is never taken for the same bug with a symptom that has drifted.
    """

    @classmethod
    def of(cls, judging: Judging, failure: Record) -> Judge:
        return cls(criterion_for(judging)).with_bad_end([failure])

    def rule(self, record: Record, *, after: Sequence[Record] = (), drifted: bool | None = None) -> Ruling:
        if record.is_hand_over and record.matches(NOT_FINISHED):
            return Ruling("skipped", "the good build does not get through it")
        return replace(super().rule(record), differs=False)
