from harness import load_records
from harness.store.views import newest_per_cell
from tests.support.records import record, stored


def test_the_newest_verdict_speaks_for_each_cell_and_platform(tmp_path):
    stored(tmp_path, [record("1.0", "hang"), record("2.0", "hang"), record("1.0", "fatal", platform="other")])
    stored(tmp_path, [record("1.0", "clean", wheel_sha256="rebuilt"), record("2.0", "inconclusive")])
    results = stored(tmp_path, [record("1.0", "error", held=True), record("3.0", "fatal"), record("3.0", "clean")])
    shown = {(each.version, each.environment.platform[0]): each.label for each in newest_per_cell(results.records)}
    assert shown == {("1.0", "l"): "clean", ("2.0", "l"): "hang", ("1.0", "o"): "fatal", ("3.0", "l"): "fatal 1/2"}
    assert len(load_records(tmp_path, newest=False)) == 8


def test_one_failure_outweighs_later_passes_in_the_same_environment(tmp_path):
    slow = record("3.0", "hang", proof="budget", budget=1)
    stored(tmp_path, [record("1.0", "fatal"), record("2.0", "fatal", installed={"dep": "2"}), slow])
    later = [record("1.0", "clean"), record("2.0", "clean", installed={"dep": "3"}), record("3.0", "clean", budget=9)]
    assert [each.label for each in stored(tmp_path, later).newest()] == ["fatal 1/2", "clean", "clean"]
