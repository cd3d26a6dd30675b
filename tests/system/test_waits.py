from concurrent.futures import ThreadPoolExecutor

from harness.system.files import lock
from harness.system.threads import map_parallel
from harness.system.waits import current_waits, on_behalf_of, waiting_for
from tests.support.project import eventually


def said():
    return [(wait.who, wait.what) for wait in current_waits()]


def test_a_lock_is_waited_for_until_it_is_held(tmp_path):
    def take():
        with on_behalf_of("a cell"), lock(tmp_path / "lock", "another install"):
            return said()

    with ThreadPoolExecutor() as pool, lock(tmp_path / "lock", "nobody"):
        taking = pool.submit(take)
        eventually(lambda: ("a cell", "another install") in said())
    assert ("a cell", "another install") not in taking.result()


def test_the_innermost_wait_is_told_and_a_cells_threads_wait_in_its_name():
    def wait(_):
        with waiting_for("an install"), waiting_for("room"):
            return said()

    with on_behalf_of("a cell"):
        (seen,) = map_parallel(wait, [0], 1)
    assert [what for who, what in seen if who == "a cell"] == ["room"]
