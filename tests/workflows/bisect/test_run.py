import pytest

from tests.support.project import pairs
from tests.support.wheels import ABORT, CLEAN, make_history

WINDOW = [CLEAN, CLEAN, CLEAN, ABORT, ABORT, ABORT, CLEAN, CLEAN]


BOTH_EDGES = [("3.0", "4.0"), ("7.0", "6.0")]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--good", "v1.0", "--bad", "6"], BOTH_EDGES[:1]),
        (["--good", "8.0", "--bad", "4.0"], BOTH_EDGES[1:]),
        (["--bad", "5.0"], BOTH_EDGES),
        (["--good", "2.0"], BOTH_EDGES),
        ([], BOTH_EDGES),
    ],
)
def test_each_way_of_asking(project, words, expected):
    make_history(project.wheels, WINDOW)
    answer = project.bisect(*words)
    assert pairs(answer) == expected
    for change in answer["changes"]:
        assert (change["untested"], change["confidence"]) == ([], None)
        assert "assuming determinism" in change["sentence"]
        for version in (change["good"], change["bad"]):
            assert sum(sum(p["counts"].values()) for p in answer["probes"] if p["version"] == version) >= 3


def test_a_search_starts_from_stored_results_but_confirms_with_real_runs(project):
    make_history(project.wheels, WINDOW)
    project.matrix()
    probes = project.bisect("--good", "1.0", "--bad", "6.0")["probes"]
    assert {probe["version"] for probe in probes if not probe["cached"]} == {"3.0", "4.0"}
