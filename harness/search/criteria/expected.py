"""The bug is as a repro's header describes it."""

from __future__ import annotations

from dataclasses import dataclass

from harness.model.records import Record
from harness.model.repros import Expectation
from harness.search.criteria.criterion import BAD, Criterion, Judgement, otherwise


@dataclass(frozen=True)
class Expected(Criterion):
    """With no `symptoms` any failure that reached the code is the bug, though an `error` is only if `errors_count`."""

    symptoms: tuple[Expectation, ...]
    errors_count: bool = True

    def judge(self, record: Record) -> Judgement:
        if self.symptoms:
            shown = any(_describes(symptom, record) for symptom in self.symptoms)
        else:
            shown = record.failed and not record.refusal and (self.errors_count or record.outcome != "error")
        return BAD if shown else otherwise(record)


def _describes(symptom: Expectation, record: Record) -> bool:
    return (
        record.outcome in symptom.outcomes
        and (symptom.unrelated or symptom.match is not None or not record.refusal or symptom.covers(record))
        and symptom.phase in (None, record.phase)
        and (symptom.match is None or record.matches(symptom.match))
    )
