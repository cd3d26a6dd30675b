import threading

import pytest

from harness.system.threads import in_parallel, map_parallel


def test_items_are_taken_only_as_threads_come_free():
    taken = []
    results = in_parallel(lambda n: n * n, (taken.append(n) or n for n in range(9)), 2)
    first = next(results)
    assert len(taken) == 2
    assert dict([first, *results]) == {n: n * n for n in range(9)}


def test_results_keep_their_order_and_errors_arrive():
    together = threading.Barrier(3)
    assert map_parallel(lambda n: (together.wait(30), n)[1], [3, 1, 2], 3) == [3, 1, 2]
    with pytest.raises(ZeroDivisionError):
        map_parallel(lambda n: 1 / n, [1, 0], 2)
