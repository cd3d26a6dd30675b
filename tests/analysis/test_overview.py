from harness.analysis.moves import Adviser
from harness.analysis.overview import Overview
from harness.model.builds import TREE, Build
from harness.model.repros import Repro
from tests.support.findings import advice_for
from tests.support.records import record, stored


def test_cells_of_an_earlier_script_support_no_conclusion(tmp_path):
    stored(tmp_path, [record("2", "clean", code_digest="old")])
    (topic,) = Overview(stored(tmp_path, [record("1", "hang", code_digest="new")])).by_repro
    assert len(topic.records) == 2
    assert [each.build.version for each in topic.findings["toy"].standings] == ["1"]


def test_an_edit_that_is_undone_brings_back_the_earlier_evidence(tmp_path):
    scripts = {name: Repro("bug", "bug.py", name, name, digest=name) for name in ("hard", "easy")}
    for name, last in (("hard", "fatal"), ("easy", "clean")):
        outcomes = {"1.0": "clean", "2.0": "fatal", "3.0": last}
        stored(tmp_path, [record(*cell, code_digest=name) for cell in outcomes.items()], [scripts[name]])
    # A run that reuses every record stores none, and only notes its script.
    overview = Overview(stored(tmp_path, [], [scripts["hard"]]))
    found = overview.bug("bug").findings["toy"]
    assert (found.fixed_in, Adviser(overview).for_bug(found).advice.requirements) == ([], ["toy==1.0"])


def test_a_workaround_counts_only_where_the_bug_shows(tmp_path):
    plain = [record("1", "hang"), record("2", "hang"), record("3", "clean")]
    tried = [record(*cell, workaround="calm") for cell in {"1": "clean", "2": "hang", "3": "clean"}.items()]
    (workaround,) = Overview(stored(tmp_path, plain + tried)).by_bug[0].workarounds
    assert (workaround.verdict, workaround.where) == ("works in only 1 of 2 bad cells", "Worked on toy 1; Python 3.11.")


def test_build_trees_are_a_history_of_their_own_and_are_never_advised(tmp_path):
    trees = {"b9@ff": "hang", "b10@ff": "hang", "b10@00": "clean"}  # the second was rebuilt
    results = stored(tmp_path, [record("1", "clean"), *(record(*cell, options=(TREE,)) for cell in trees.items())])
    results.note_history("toy", [Build("toy", "1"), Build("toy", "2")])
    found = Overview(results).by_bug[0].findings["toy with build tree"]
    assert [(each.build.version, each.state) for each in found.standings] == [("b9@ff", "bad"), ("b10@00", "clean")]
    assert advice_for(found) is None
