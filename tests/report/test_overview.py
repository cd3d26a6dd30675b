from harness.report.overview import Overview
from tests.support.records import record, stored


def test_cells_of_an_earlier_script_support_no_conclusion(tmp_path):
    stored(tmp_path, [record("2", "clean", code_digest="old")])
    (topic,) = Overview(stored(tmp_path, [record("1", "hang", code_digest="new")])).by_repro
    assert len(topic.records) == 2
    assert topic.findings["toy"].advice is None
