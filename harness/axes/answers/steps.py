"""A position of a search, as a line of its trail."""

from __future__ import annotations

from collections.abc import Sequence

from harness.analysis.symptoms import symptom_of
from harness.model.bisections import Step
from harness.model.records import Record, pool
from harness.search.trail import Trail


def step_of(trail: Trail, position: int, records: Sequence[Record]) -> Step:
    pooled = pool([record for record in records if not record.was_stopped_early] or records)
    ruling = trail.judge.rule(pooled)
    symptom = symptom_of(pooled, ruling)
    label = pooled.label if symptom == pooled.outcome else symptom
    if pooled.was_stopped_early:
        label = f"probably hangs: stopped after {pooled.measures.budget:g} s"
    return Step(
        version=trail.points[position].label,
        label=label,
        # A run that was stopped as slow has no verdict, but it was timed, and so it counts.
        runs=sum(pooled.measures.counts.values()) if pooled.measures.timings else pooled.runs,
        taken_as=trail.count(position, records).meaning,
        cached=all(record.filing.cached for record in records),
        yanked=pooled.publication.yanked,
        figure=ruling.figure,
    )
