from harness.analysis.located import locations_of
from harness.analysis.overview import Overview
from harness.model.bisections import Bisection, Change
from harness.model.locations import Location
from tests.support.records import InMemory, record


def test_the_latest_location_of_each_build_stands_unless_it_is_older_than_the_repros_code():
    overview = Overview(InMemory([record("2.0", "error", measured_at="2")]))

    def found(when, bad, *passes):
        change = Change("1.0", bad, bad_package="toy", location=Location(passes) if passes else None)
        return Bisection("bug", "toy", "3.11", "", True, (change,), measured_at=when)

    bisections = [
        found("1", "4.0", "stale"),
        found("3", "2.0", "a", "b"),
        found("4", "3.0", "old"),
        found("5", "3.0", "new"),
        found("6", "3.0"),
    ]
    shown = locations_of(overview, overview.by_bug[0], bisections)
    assert [(each.build, each.location.passes) for each in shown] == [("toy 3.0", ("new",)), ("toy 2.0", ("a", "b"))]
