from harness.analysis.overview import Overview
from harness.model.builds import Build
from harness.report.grids import grids_of
from tests.support.records import record, stored


def test_a_row_counts_the_builds_passed_over_since_the_row_before(tmp_path):
    results = stored(tmp_path, [record("5", "hang"), record("5", "clean", workaround="calm"), record("2", "clean")])
    results.note_history("toy", [Build("toy", version) for version in "123456"])
    overview = Overview(results)
    rows = grids_of(overview)["bug"].rows["toy"]
    assert [(row.first.name, row.first.version, row.gap) for row in rows] == [
        ("bug", "2", 0),
        ("bug", "5", 2),
        ("bug (calm)", "5", 0),
    ]
