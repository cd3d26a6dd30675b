"""What `check` says of a corpus, in the terminal and in a job's summary. news.py has what a baseline adds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from harness.analysis.groups import builds_of, grouped
from harness.model.records import Record
from harness.system.text import count


def tally(records: Sequence[Record], surprises: int) -> str:
    runs = count(sum(record.has_verdict for record in records), "run")
    text = f"{count(surprises, 'surprise')} in {runs}." if surprises else f"{runs}, as expected."
    causes = Counter(record.verdict.obstacle or record.outcome for record in records if not record.has_verdict)
    if not causes:
        return text
    listed = ", ".join(f"{cause}: {number:,}" for cause, number in causes.most_common())
    if causes.total() == len(records) and not surprises:
        return f"No run had a verdict ({listed})."
    return f"{text} {causes.total():,} more had no verdict ({listed})."


def not_run_heading(repros: int) -> str:
    return f"{count(repros, 'repro')} {'was' if repros == 1 else 'were'} not run:"


def outdated_header_notes(passing: Sequence[Record]) -> list[str]:
    return [
        f"The header of {name} expects a failure on {builds_of(own)}, where it runs well."
        for name, own in grouped(passing, lambda record: record.repro).items()
    ]
