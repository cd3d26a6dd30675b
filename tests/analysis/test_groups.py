from harness.analysis.groups import builds_of, python_ranges
from tests.support.records import record


def test_a_range_of_pythons_spans_only_those_in_it():
    assert python_ranges(["3.13.0", "3.9.1", "3.10.2", "3.11.0", "3.13.0t"]) == "3.9-3.11 and 3.13 and 3.13t"


def test_builds_are_named_by_their_ends():
    versions = {"a": "1", "b": "21", "c": "3122"}
    records = [record(version, "clean", package=name) for name in versions for version in versions[name]]
    assert builds_of(records) == "a 1; b 1 and 2; c 1 to 3 (3 builds)"
