from harness.model.builds import Build
from tests.support.bisecting import bisect_row

DAYS = {"1.2.0": "01-01", "1.2.1": "02-01", "1.2.2": "05-01", "1.3.0": "03-01", "1.3.1": "04-01"}


def test_the_dates_of_releases_show_a_backport():
    builds = [Build("toy", version, released=f"2024-{day}T00:00:00Z") for version, day in DAYS.items()]
    conclusion, _ = bisect_row(".A.AA", "1.2.0", "1.3.1", builds=builds)
    assert [point.preceded_by for point in conclusion.axis.line.points] == [set(), set(), {3, 4}, set(), set()]
    (found_change,) = conclusion.found_changes
    assert (found_change.change.good, found_change.change.bad, found_change.change.bad_date) == (
        "1.2.0",
        "1.2.1",
        "2024-02-01",
    )
