"""Records as JUnit's XML: a test suite for each build and Python, with a case for each test."""

from __future__ import annotations

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.analysis.suites.failures import description_of, fails, remark_on
from harness.analysis.suites.table import Column, SuiteTable
from harness.model.records import Record
from harness.system.text import printable

OPENING = '<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="repro-matrix"'
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(tables: Iterable[SuiteTable]) -> str:
    root = Element("testsuites", name="repro-matrix")
    for table in tables:
        for column in table.columns:
            _add_suite(root, table, column)
    indent(root)
    return f"{OPENING.splitlines()[0]}\n{tostring(root, encoding='unicode')}\n"


def _add_suite(root: Element, table: SuiteTable, column: Column) -> None:
    where = f"{column.title}, Python {column.first.python}"
    suite = SubElement(root, "testsuite", name=_text(f"{table.suite} on {where}"))
    for record in filter(None, map(column.at, table.tests)):
        case = SubElement(suite, "testcase", classname=_text(where), name=_text(record.repro))
        case.set("time", f"{record.measures.seconds or 0:.3f}")
        if tag := _tag(record):
            message = "; ".join(filter(None, [description_of(record), remark_on(record)]))
            kept = record.evidence
            texts = filter(None, [kept.stdout, kept.stderr, kept.python_stack, kept.stack])
            SubElement(case, tag, message=_text(message), type=record.outcome).text = _text("\n".join(texts))
    suite.set("tests", str(len(suite)))
    for attribute, tag in _COUNTED.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))


def _tag(record: Record) -> str | None:
    """As pytest has it, an expected failure is a skip."""
    if record.failed:
        return "skipped" if record.evidence.xfail else "failure"
    if record.outcome == "inconclusive" or fails(record):
        return "error"
    return "skipped" if record.outcome == "unavailable" else None


def _text(text: str) -> str:
    """XML allows neither control characters nor these two."""
    return printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
