from harness.model.builds import Build
from harness.report.by_build import lineages
from harness.report.overview import Overview
from harness.workflows.affected import nearest_without
from tests.support.records import record, stored


def test_a_build_that_was_yanked_after_it_ran_is_advised_nowhere(tmp_path):
    results = stored(tmp_path, [record("1", "clean"), failure := record("2", "fatal"), record("3", "clean")])
    results.note_history("toy", [Build("toy", "3", yanked=True)])
    overview = Overview(results)
    assert overview.by_bug[0].findings["toy"].advice.requirements == ["toy==1"]
    assert nearest_without([failure], "bug", overview) == "toy==1"
    assert lineages(overview)["toy"].best().advice.requirements == ["toy==1"]
