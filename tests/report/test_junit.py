from xml.etree.ElementTree import fromstring

from harness.analysis.suites.table import tables_of
from harness.report.junit import OPENING, junit_xml
from tests.support.suites import history, of_test


def test_each_test_has_a_case_on_each_build_and_its_text_stays_text():
    records = history({"t.py::a": "pf", "t.py::b": "sx", "u.py::c": "?-", "u.py": "-f"})
    records.append(of_test("2.0", "t.py::d[<&\x1b>]", "c", stderr="]]>\0\uffff"))
    text = junit_xml(tables_of(records))
    suites = fromstring(text)
    cases = [[next((inner.tag for inner in case), "pass") for case in suite] for suite in suites]
    assert cases == [["pass", "skipped", "error"], ["failure", "skipped", "failure", "failure"]]
    assert [(suite.get("tests"), suite.get("failures")) for suite in suites] == [("3", "0"), ("4", "3")]
    assert text.startswith(OPENING)
