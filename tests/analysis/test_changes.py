from harness.analysis.changes import bug_changes, compare, since_last_run
from harness.analysis.overview import Overview
from harness.model.builds import TREE
from harness.model.judging import Judging
from harness.model.repros import Expectation, Repro
from tests.support.records import record, stored


def test_a_pass_is_no_fix_of_a_flaky_failure_of_another_script_or_on_another_python():
    failures = [
        record("1", "hang", counts={"hang": 1, "clean": 3}),
        record("2", "hang", code_digest="old"),
        record("3", "hang", "3.11.2"),
    ]
    kinds = compare(failures, [record(version, "clean") for version in "123"]).kinds
    assert (len(kinds["fixed"]), len(kinds["changed"])) == (0, 3)


def test_bugs_come_and_go_by_their_criterion(tmp_path):
    repros = [
        Repro("quiet", "quiet.py", "", "", bug="Wrong sum", judging=Judging(fail_on="nan")),
        Repro("picky", "picky.py", "", "", expectations=(Expectation(("toy",), ("hang",)),)),
    ]
    before = {"quiet": "clean", "picky": "clean", "cured": "hang", "stays": "fatal"}
    after = {"quiet": "clean", "picky": "error", "cured": "clean", "stays": "fatal", "found": "segfault"}
    stored(tmp_path, [record("1", outcome, repro=name) for name, outcome in before.items()], repros)
    results = stored(tmp_path, [record("2", outcome, repro=name, stdout="nan") for name, outcome in after.items()])
    assert list(map(str, bug_changes(since_last_run(results.records), Overview(results)))) == [
        "Came: Wrong sum (toy 2, Python 3.11)",
        "Went: cured (toy 2, Python 3.11)",
        "First seen: found (toy 2, Python 3.11)",
    ]


def test_a_rebuilt_tree_is_compared_with_what_its_folder_last_held(tmp_path):
    for version, outcome in {"a@ff": "hang", "b@ff": "hang", "a@ee": "clean", "a@00": "hang"}.items():
        results = stored(tmp_path, [record(version, outcome, options=(TREE,))])
    (transition,) = since_last_run(results.records).kinds["regressed"]
    assert (transition.old.version, transition.new.version) == ("a@ee", "a@00")
