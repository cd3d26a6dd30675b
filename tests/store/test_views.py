from harness import load_records
from harness.store.views import newest_per_cell
from tests.support.records import record, stored


def test_the_newest_verdict_speaks_for_each_cell_and_platform(tmp_path):
    stored(tmp_path, [record("1.0", "hang"), record("2.0", "hang"), record("1.0", "fatal", platform="other")])
    stored(tmp_path, [record("1.0", "clean", python="3.11.9"), record("2.0", "inconclusive")])
    results = stored(tmp_path, [record("1.0", "error", held=True), record("3.0", "fatal"), record("3.0", "clean")])
    shown = {(each.version, each.platform[0]): each.label for each in newest_per_cell(results.records)}
    assert shown == {("1.0", "l"): "clean", ("2.0", "l"): "hang", ("1.0", "o"): "fatal", ("3.0", "l"): "fatal 1/2"}
    assert len(load_records(tmp_path, newest=False)) == 8
