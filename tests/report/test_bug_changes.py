from harness.model.judging import Judging
from harness.model.repros import Expectation, Repro
from harness.report.bug_changes import bug_changes
from harness.report.changes import since_last_run
from harness.report.overview import Overview
from tests.support.records import record, stored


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
