from harness import load_records
from harness.model.judging import Judging
from harness.model.repros import Repro
from tests.support.records import record, stored


def test_the_frame_has_the_bug_its_symptom_and_columns_that_sort(tmp_path):
    records = [
        record("3.10.0", "clean", "3.9.1", era=1, stdout="nan", released="2025-02-01T10:00:00.5Z"),
        record("3.9.0", "clean", "3.13.0", era=1, released="2025-01-01"),
        record("20240101.1", "hang", "3.10.2"),
    ]
    stored(tmp_path, records, [Repro("bug", "bug.py", "", "", bug="Gives NaN", judging=Judging(fail_on="nan"))])
    frame = load_records(tmp_path).sort_values("version_order")
    assert list(frame.version) == ["20240101.1", "3.9.0", "3.10.0"]
    assert (set(frame.bug), list(frame.symptom)) == ({"Gives NaN"}, ["hang", "clean", "wrong"])
    assert list(frame.sort_values("python_order").python) == ["3.9.1", "3.10.2", "3.13.0"]
    assert list(frame[frame.released_time > "2025-01-15"].version) == ["3.10.0"]
    assert frame.measured_time.notna().all()


def test_an_empty_folder_gives_the_same_columns(tmp_path):
    assert {"repro", "symptom", "version_order", "released_time"} <= set(load_records(tmp_path, newest=False))
