"""What one run says of a report's claim: on the reporter's version, and on the newest."""

from __future__ import annotations

from harness.judge import Judge, outputs
from harness.model.records import Record
from harness.model.repros import Repro


def why_not(record: Record, judge: Judge) -> tuple[str, bool | None]:
    """For a run that does not show the bug: the sentence, and False if it speaks against the report."""
    place, ruling = place_of(record), judge.rule(record)
    if ruling.is_good:
        times = f" {record.runs} times" if record.runs > 1 else ""
        how = "its output is right" if judge.criterion.judges_clean_runs else f"it ran clean{times}"
        return f"Does not reproduce on {place}: {how}.", False
    if record.failed and not record.verdict.refusal:
        return f"Fails on {place}, but not as reported: {record.description}", False
    return f"Cannot be confirmed on {place}: {_why_skipped(record, judge)}.", None


def is_unjudged(record: Record, repro: Repro, judge: Judge) -> bool:
    """The bug may be in what it printed, so a clean run does not speak against the report."""
    is_described = judge.claim or judge.pattern or repro.expectations or repro.judging.kinds
    return record.outcome == "clean" and bool(record.evidence.stdout.strip()) and not is_described


def about_newest(newest: Record, failure: Record, judge: Judge, place: str) -> str:
    ruling = judge.rule(newest, after=judge.failures)
    is_judged_by_text = ruling.is_bad and not newest.failed and newest.evidence.agreement == "different"
    if is_judged_by_text and not newest.evidence.control_output and prints_otherwise(newest, failure):
        return f"It prints something else on {place}, but not what is expected either."
    if ruling.is_bad:
        return f"Not fixed: it still fails on {place}."
    if newest.outcome == "clean" and ruling.is_good:
        doubt = ", in one run of a flaky repro" if failure.flaky else ""
        return f"It passes on {place}{doubt}."
    if ruling.is_good:
        return f"It gives a diagnostic in place of that on {place}: {newest.verdict.signature}"
    if newest.failed and not newest.verdict.refusal:
        return f"It fails in another way on {place}: {newest.description}"
    return f"There is no telling on {place}: {_why_skipped(newest, judge)}."


def _why_skipped(record: Record, judge: Judge) -> str:
    if record.verdict.refusal:
        return f"the repro does not reach the code ({record.verdict.signature})"
    return f"it is a build {judge.rule(record).reason}" if record.outcome == "clean" else record.description


def place_of(record: Record) -> str:
    return f"Python {record.python}" if record.is_python else f"{record.build}, Python {record.python}"


def ending_of(record: Record, judge: Judge) -> str:
    """How a run that shows the bug does so."""
    return record.description if record.failed else judge.rule(record).reason


def prints_otherwise(one: Record, other: Record) -> bool:
    if one.measures.outputs == other.measures.outputs:
        return False
    is_cut = one.evidence.clipped or other.evidence.clipped
    return is_cut or outputs.compare(one.evidence.stdout, other.evidence.stdout) != "same"
