from hypothesis import given
from hypothesis import strategies as st

from harness.analysis.advice import WayOut, advice_after, nearest_first
from harness.analysis.moves import Adviser, Installed
from harness.analysis.overview import Overview
from harness.model.bisections import Change
from harness.model.builds import Build
from tests.support.findings import advice_for, finding
from tests.support.records import record, stored


def everywhere(overview, failure):
    """The advice for the bug, for the build that has it, and the nearest way out."""
    adviser = Adviser(overview)
    return [
        adviser.for_bug(overview.by_bug[0].findings["toy"]).advice.requirements,
        adviser.for_build("toy", failure.build).advice.requirements,
        adviser.nearest_without("bug", [failure], Installed("toy", failure.build)).requirements,
    ]


def test_a_build_that_was_yanked_after_it_ran_is_advised_nowhere(tmp_path):
    results = stored(tmp_path, [record("1", "clean"), failure := record("2", "fatal"), record("3", "clean")])
    results.note_history("toy", [Build("toy", "3", yanked=True)])
    assert everywhere(Overview(results), failure) == [["toy==1"]] * 3


def test_advice_prefers_a_build_that_was_run_on_every_affected_python():
    advice = advice_for(finding("H..", record("1", "fatal", python="3.12.1"), record("2", "clean", python="3.12.1")))
    assert (advice.requirement, advice.pythons) == ("toy==2", "3.11-3.12")


@given(st.text(".HE? ", min_size=1, max_size=9).filter(str.strip), st.sets(st.integers(1, 9)))
def test_advice_rests_on_a_clean_run_and_is_never_yanked(row, yanked):
    advice = advice_for(finding(row, yanked=yanked))
    usable = [str(n) for n, mark in enumerate(row, 1) if mark == "." and n not in yanked and "H" in row]
    assert ([advice.build.version] if advice else []) == usable[-1:]


def test_the_nearest_build_is_a_later_one_if_there_is_any():
    ways = [WayOut(Build("toy", version), []) for version in ("1", "2", "3", "4", "5rc1")]
    assert [way.build.version for way in nearest_first(ways, Build("toy", "3"))] == ["4", "5rc1", "2", "1"]


def test_a_conda_build_is_always_advised_with_its_channel(tmp_path):
    failure = record("1", "fatal", channel="conda-forge")
    fixed = record("2", "clean", channel="conda-forge", installed={"toy": "2", "zlib": "1"})
    overview = Overview(stored(tmp_path, [failure, fixed]))
    after = advice_after([Change("2", "1", good_package="toy")], [failure, fixed], "3.11.7")
    assert [after.requirements, *everywhere(overview, failure)] == [["conda-forge::toy==2"]] * 4


def test_after_a_bisection_the_pin_is_the_fix_only_if_that_ran_clean_on_this_python_and_is_not_yanked():
    changes = [Change("1.0", "2.0", good_package="toy"), Change("3.0", "2.0", direction="fixed", good_package="toy")]

    def pinned(fix):
        return advice_after(changes, [record("1.0", "clean"), record("2.0", "fatal"), fix], "3.11.7").build.version

    assert pinned(record("3.0", "clean")) == "3.0"
    for fix in (record("3.0", "error"), record("3.0", "clean", yanked=True), record("3.0", "clean", "3.12.1")):
        assert pinned(fix) == "1.0"


def test_between_two_environments_the_guilty_package_is_pinned_with_the_rest():
    good = record(None, "clean", package=None, installed={"toy": "2", "dep": "1"})
    advice = advice_after([Change("1", "2", good_package="dep")], [good], "3.11.7")
    assert advice.requirements == ["dep==1", "toy==2"]
