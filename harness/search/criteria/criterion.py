# SHIM
from harness.judge import Judge, Meaning
from harness.judge.failures import is_cure_of as is_polite_about
from harness.model.records import Record

__all__ = ["Meaning", "is_polite_about", "is_quiet_bug", "label_of"]


def is_quiet_bug(record: Record, judge: Judge) -> bool:
    return bool(judge.rule(record).word)


def label_of(record: Record, judge: Judge) -> str:
    return judge.rule(record).word or record.label
