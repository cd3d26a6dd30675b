import random

import pytest

from harness.judge import judge_for
from harness.model.judging import Judging, Threshold
from harness.search.line import NoAnswer
from tests.support.lines import finish, search_of
from tests.support.probing import probe
from tests.support.records import record
from tests.support.wheels import make_history


def spikes(rng):
    """A little is added to most runs, and several times their length to one in six."""
    return rng.uniform(1, 6) if rng.random() < 1 / 6 else rng.uniform(1, 1.2)


def swings(rng):
    """A processor shared with other machines runs at full speed only now and then."""
    return rng.triangular(1, 1.9, 1.7)


def simulate(seconds, seed, good=0, bad=15, noise=spikes):
    rng = random.Random(seed)

    def run(position):
        return record(str(position), "clean", timings=(seconds(position) * noise(rng),))

    judge = judge_for(judging=Judging(slower_than=Threshold(3, relative=True)))
    try:
        return finish(search_of(range(16), good, bad, judge), run)
    except NoAnswer:
        return None


def test_noise_seldom_hides_a_slowdown_and_never_makes_or_moves_one():
    found = [simulate(lambda n: 5 if n > 9 else 1, seed) for seed in range(100)]
    assert found.count([(9, 10)]) >= 95
    assert all(edges is None or edges[0][0] <= 9 < edges[0][1] for edges in found)
    assert {simulate(lambda _: 1, seed) for seed in range(100)} == {None}


def test_swings_in_speed_neither_hide_a_slowdown_nor_lift_one_over_the_limit():
    found = [simulate(lambda n: 4 if n > 9 else 1, seed, noise=swings) for seed in range(100)]
    assert found.count([(9, 10)]) >= 95
    assert {simulate(lambda n: 2.5 if n > 9 else 1, seed, noise=swings) for seed in range(100)} == {None}


def test_a_build_at_the_threshold_is_on_neither_side():
    assert simulate(lambda n: 1 if n < 8 else 3 if n == 8 else 6, 0) == [(7, 9)]


def test_with_no_good_end_the_quickest_build_is_the_baseline():
    assert simulate(lambda n: 5 if 3 < n < 12 else 1, 0, None, 8) == [(3, 4), (12, 11)]


def test_a_leak_is_found_and_plotted(project):
    make_history(project.wheels, [f"hoard = b'x' * {size} * 10**6" for size in (1, 1, 200)])
    shown = project.run(*project.bisect_words("--bad", "3.0", "--larger-than", "3x"))
    assert "bug (large, Python" in shown.stdout and "broke in toy 3.0, after 2.0" in shown.stdout
    assert "Peak memory by build" in shown.stdout and "Peak memory by build" in project.stored_text()
    assert [cell["taken_as"] for cell in project.matrix("--larger-than", "100MB")] == ["good", "good", "bad"]


def test_a_run_far_past_the_threshold_is_stopped_and_is_slow(project):
    record = probe(project, "import time; time.sleep(600)", "--slower-than", "0.05", "--timeout", "0.5", status=1)
    assert (record["taken_as"], record["cut_short"], record["proof"]) == ("bad", "slow", None)


@pytest.mark.parametrize("words", [["--slower-than", "0.5x"], ["--larger-than", "3"], ["--fail-on", "("]])
def test_a_bad_threshold_or_pattern_is_named(project, words):
    assert f"{words[0]}: '{words[1]}' is not" in project.run("probe", "bug.py", *words, status=2).stderr
