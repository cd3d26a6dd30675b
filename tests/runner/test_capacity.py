import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.model.repros import Repro
from harness.runner.capacity import Capacity
from harness.system.waits import current_waits
from tests.support.project import eventually


def most_at_once(capacity, repro, *, meeting, idle=False):
    """The most runs seen under way together, when each waits to meet this many."""
    inside, counts, together = set(), [], threading.Barrier(meeting)

    def run(number):
        with capacity.slot(repro) as slot:
            inside.add(number)
            slot.set_idle(idle)
            together.wait(30)
            time.sleep(0.02)
            counts.append(len(inside))
            inside.remove(number)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(run, range(12)))
    return max(counts)


@pytest.mark.parametrize(("declared", "seen", "most"), [(0, 0, 4), (400, 0, 2), (0, 400, 2), (5000, 0, 1)])
def test_runs_at_once_fit_both_the_cores_and_the_memory(declared, seen, most):
    capacity, repro = Capacity(4, 1000 * 10**6), Repro("a", "a.py", "", "", memory_mb=declared)
    capacity.saw(repro, seen)
    assert most_at_once(capacity, repro, meeting=most) == most


@pytest.mark.parametrize(("most", "expected"), [(None, 1), (3, 3)])
def test_idle_runs_lend_their_cores_up_to_a_limit(most, expected):
    capacity, repro = Capacity(1, 10**10, most), Repro("a", "a.py", "", "")
    assert most_at_once(capacity, repro, meeting=expected, idle=True) == expected


def test_an_explicit_number_of_jobs_is_never_exceeded():
    assert Capacity.of_machine(3).most == 3


@pytest.mark.parametrize(
    ("jobs", "memory_mb", "alone", "what"),
    [(1, 0, False, "a free core"), (2, 600, False, "free memory"), (2, 0, True, "a run that must be alone")],
)
def test_a_run_says_what_it_waits_for(jobs, memory_mb, alone, what):
    capacity, repro = Capacity(jobs, 1000 * 10**6), Repro("a", "a.py", "", "", memory_mb=memory_mb)

    def run():
        with capacity.slot(repro):
            pass

    with ThreadPoolExecutor() as pool, capacity.slot(repro, alone=alone):
        pool.submit(run)
        eventually(lambda: what in [wait.what for wait in current_waits()])
