import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.model.repros import Repro
from harness.runner.capacity import Capacity


@pytest.mark.parametrize(("declared", "seen", "most"), [(0, 0, 4), (400, 0, 2), (0, 400, 2), (5000, 0, 1)])
def test_runs_at_once_fit_both_the_cores_and_the_memory(declared, seen, most):
    capacity, repro = Capacity(4, 1000 * 10**6), Repro("a", "a.py", "", "", memory_mb=declared)
    capacity.saw(repro, seen)
    inside, counts, together = set(), [], threading.Barrier(most)

    def run(number):
        with capacity.slot(repro):
            inside.add(number)
            together.wait(30)
            time.sleep(0.02)
            counts.append(len(inside))
            inside.remove(number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, range(8)))
    assert max(counts) == most


@pytest.mark.parametrize(("most", "expected"), [(None, 1), (3, 3)])
def test_idle_runs_lend_their_cores_up_to_a_limit(most, expected):
    capacity, repro = Capacity(1, 10**10, most), Repro("a", "a.py", "", "")
    inside, counts, together = set(), [], threading.Barrier(expected)

    def run(number):
        with capacity.slot(repro) as set_idle:
            inside.add(number)
            set_idle(True)
            together.wait(30)
            time.sleep(0.02)
            counts.append(len(inside))
            inside.remove(number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, range(6)))
    assert max(counts) == expected


def test_an_explicit_number_of_jobs_is_never_exceeded():
    assert Capacity.of_machine(3).most == 3
