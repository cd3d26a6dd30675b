"""Made-up records of suites."""

from harness.analysis.suites.table import tables_of
from tests.support.records import record

ENDINGS = {
    "p": {"outcome": "clean"},
    "f": {"outcome": "error", "signature": "ValueError: no"},
    "g": {"outcome": "error", "signature": "KeyError: 'other'"},
    "c": {"outcome": "segfault"},
    "e": {"outcome": "fatal", "phase": "exit"},
    "x": {"outcome": "error", "signature": "ValueError: no", "xfail": True},
    "~": {"outcome": "error", "signature": "ValueError: no", "counts": {"error": 1, "clean": 2}},
    "s": {"outcome": "unavailable", "obstacle": "no test", "reason": "no test ran: skipped: no GPU"},
    "m": {"outcome": "unavailable", "obstacle": "not installed", "signature": "No module named 'toy_old'"},
    "?": {"outcome": "inconclusive", "reason": "killed"},
}


def of_test(version, test, ending, **fields):
    usual = {"repro": test, "suite": "tests", "test": test, "suite_size": 1}
    return record(version, **usual | ENDINGS[ending] | fields)


def history(rows, first=1):
    """`{"t.py::a": "pf-"}` passes on 1.0, fails on 2.0, and is not there on 3.0."""
    return [
        of_test(f"{number}.0", test, ending)
        for test, endings in rows.items()
        for number, ending in enumerate(endings, first)
        if ending != "-"
    ]


def table(rows):
    (only,) = tables_of(history(rows))
    return only
