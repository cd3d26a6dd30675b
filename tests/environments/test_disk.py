import random
import threading

import pytest

from tests.support.caches import disk_used
from tests.support.project import outcomes
from tests.support.wheels import CLEAN, make_history, make_wheel


def test_a_budget_smaller_than_the_matrix_is_kept_throughout(project):
    for number in range(1, 9):
        make_wheel(project.wheels, f"{number}.0", files={"toy/big": random.Random(number).randbytes(4_000_000)})
    cache = project.folder / "cache"
    cache.mkdir()
    sizes, done = [], threading.Event()

    def watch():
        while not done.wait(0.01):
            sizes.append(disk_used(cache))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        assert outcomes(project.matrix("--cache-budget", "11MB")) == ["clean"] * 8
    finally:
        done.set()
        watcher.join()
    assert 4_000_000 < max(sizes) <= 11_000_000
    assert outcomes(project.matrix("--cache-budget", "1MB", "--fresh", build="toy<3")) == ["clean"] * 2
    assert disk_used(cache) <= 1_000_000


def test_the_least_recently_used_environment_goes_first(project):
    for number in (1, 2, 3):
        make_wheel(project.wheels, f"{number}.0", files={"toy/big": random.Random(number).randbytes(2_000_000)})
    for version in ("1.0", "2.0", "3.0", "1.0"):
        project.matrix("--fresh", build=f"toy=={version}")
    shown = project.json("cache")
    assert shown["bytes"] == pytest.approx(disk_used(project.folder / "cache"), rel=0.03)
    pruned = project.json("cache", "--prune", "5.5MB")
    assert [entry["build"] for entry in pruned["environments"]] == ["toy 1.0", "toy 3.0"]
    assert project.json("cache", "--prune", "0")["bytes"] < 500_000


def test_environments_that_share_a_big_wheel_are_not_evicted_for_it(project):
    make_wheel(project.wheels, "1.0", name="big", files={"big/data": random.Random(0).randbytes(6_000_000)})
    make_history(project.wheels, [CLEAN] * 6, requires=["big"])
    assert outcomes(project.matrix("--cache-budget", "13MB", "--jobs", "4")) == ["clean"] * 6
    assert len(project.json("cache")["environments"]) == 6
