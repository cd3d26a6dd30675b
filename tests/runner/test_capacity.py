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
