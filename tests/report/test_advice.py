from harness.model.builds import Build
from harness.report.overview import Overview
from harness.workflows.affected import _ways_out
from tests.support.records import record, stored


def test_a_build_that_was_yanked_after_it_ran_is_advised_nowhere(tmp_path):
    results = stored(tmp_path, [record("1", "clean"), failure := record("2", "fatal"), record("3", "clean")])
    results.note_history("toy", [Build("toy", "3", yanked=True)])
    overview = Overview(results)
    assert overview.by_bug[0].findings["toy"].advice.requirements == ["toy==1"]
    assert _ways_out([failure], "bug", overview) == ("toy==1", ["toy==1"])
