from harness.analysis.by_build import build_tables
from harness.analysis.overview import Overview
from harness.analysis.summaries import summarise
from tests.support.records import record, stored


def summary_of(folder, records):
    overview = Overview(stored(folder, records))
    return summarise(overview.by_bug[0], overview.symptoms, build_tables(overview))


def test_pythons_bisected_under_a_package_are_the_bugs_window_only_if_it_has_no_other(tmp_path):
    pythons = [record("3.12.0", "fatal", python="3.12.0", package="python", extras=("toy==1.0",))]
    assert summary_of(tmp_path / "alone", pythons).windows == {"python with toy==1.0": "3.12.0"}
    both = summary_of(tmp_path / "both", [*pythons, record("1.0", "fatal"), record("2.0", "clean")])
    assert (both.windows, both.state) == ({"toy": "1.0"}, "fixed")
