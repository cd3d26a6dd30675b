"""Shared files, shared bytecode, and the cache's budget."""

import random
import subprocess
import threading

import pytest

from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel

SHARED = {"toy/data.txt": "good", "toy/helper.py": "VALUE = 1\n"}
READER = "import toy.helper\nassert open(toy.__path__[0] + '/data.txt').read() == 'good'\ntoy.run()\n"


def installed(project, name):
    return sorted(project.folder.glob(f"cache/envs/*/venv/lib/*/site-packages/toy/{name}"))


def test_equal_files_and_their_bytecode_are_stored_once(project):
    make_history(project.wheels, [CLEAN, CLEAN, ABORT], files=SHARED)
    project.write("bug.py", READER)
    assert outcomes(project.matrix("--jobs", "1", build="toy==1.0")) == ["clean"]
    assert outcomes(project.matrix()) == ["clean", "clean", "fatal"]
    for name, distinct in {"data.txt": 1, "__pycache__/helper*": 1, "__pycache__/__init__*": 3}.items():
        assert len(installed(project, name)) == 3
        assert len({path.stat().st_ino for path in installed(project, name)}) == distinct


@pytest.mark.parametrize(
    "mischief", ["open(data, 'r+').write('evil')", "os.remove(data)", "open(data[:-8] + 'helper.py', 'a').write('1/0')"]
)
def test_a_repro_that_writes_into_its_environment_corrupts_no_other_cell(project, mischief):
    make_history(project.wheels, [CLEAN] * 3, files=SHARED)
    project.write("bug.py", READER + "import time; time.sleep(0.1)\n" + READER)
    project.write("a_writer.py", f"{READER}import os\ndata = toy.__path__[0] + '/data.txt'\n{mischief}\n")
    assert outcomes(project.matrix("--repro", "a_writer.py", "--repro", "bug.py", "--jobs", "3")) == ["clean"] * 6
    make_wheel(project.wheels, "4.0", files=SHARED)
    assert outcomes(project.matrix("--fresh")) == ["clean"] * 4


@pytest.mark.parametrize("damage", ["overwrite", "delete", "add", "bytecode", "interpreter"])
def test_a_damaged_environment_is_rebuilt(project, damage):
    make_wheel(project.wheels, "1.0", files=SHARED)
    project.write("bug.py", READER)
    project.matrix()
    (helper,) = installed(project, "helper.py")
    if damage == "overwrite":
        helper.write_text("VALUE=1/0\n")
    elif damage == "delete":
        helper.unlink()
    elif damage == "add":
        (helper.parents[1] / "sitecustomize.py").write_text("import os; os.abort()")
    elif damage == "bytecode":
        (compiled,) = installed(project, "__pycache__/helper*")
        compiled.write_bytes(compiled.read_bytes()[:20])
    else:
        (helper.parents[4] / "bin/python").unlink()
    for _ in range(2):
        assert outcomes(project.matrix("--fresh")) == ["clean"]
    assert installed(project, "helper.py")[0].read_text() == "VALUE = 1\n"


def test_a_wheel_whose_own_record_is_wrong_still_runs(project):
    make_wheel(project.wheels, "1.0", ABORT, lie=True)
    assert outcomes(project.matrix()) == ["fatal"]


def disk_used(folder):
    """By inode, since du counts a file twice if it is moved meanwhile."""
    listed = subprocess.run(["find", folder, "-printf", "%i %b\\n"], capture_output=True, text=True).stdout
    return sum(int(blocks) * 512 for blocks in dict(map(str.split, listed.splitlines())).values())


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


@pytest.mark.parametrize("tag", ["py3-none-any", ".".join(f"py3{minor}" for minor in range(20)) + "-none-any"])
def test_an_eviction_frees_its_own_wheels_and_no_others(project, index, tag):
    for number in (1, 2):
        big = {"toy/big": random.Random(number).randbytes(2_000_000)}
        make_wheel(project.wheels, f"{number}.0", files=big, tag=tag)
        project.matrix(build=f"toy=={number}.0")
    make_wheel(project.wheels, "1.0", name="extra")
    pruned = project.json("cache", "--prune", "3.5MB")
    assert [entry["build"] for entry in pruned["environments"]] == ["toy 2.0"]
    project.matrix("--with", "extra", build="toy==2.0")
    assert len(installed(project, "big")) == 2
    assert len({path.stat().st_ino for path in installed(project, "big")}) == 1


def test_environments_that_share_a_big_wheel_are_not_evicted_for_it(project):
    make_wheel(project.wheels, "1.0", name="big", files={"big/data": random.Random(0).randbytes(6_000_000)})
    make_history(project.wheels, [CLEAN] * 6, requires=["big"])
    assert outcomes(project.matrix("--cache-budget", "13MB", "--jobs", "4")) == ["clean"] * 6
    assert len(project.json("cache")["environments"]) == 6


def test_a_folder_that_is_no_cache_is_not_pruned(project):
    precious = project.write("mine/envs/work/notes.txt", "keep")
    project.run("cache", "--prune", "0", "--cache-dir", "mine")
    assert precious.exists()


def test_a_stray_egg_info_is_not_taken_for_the_installed_version(project):
    stray = {f"{name}.egg-info/PKG-INFO": "Name: toy\nVersion: 1.0rc1\n" for name in ("a", "toy", "z")}
    make_wheel(project.wheels, "1.0", files=stray)
    assert outcomes(project.matrix()) == ["clean"]


def test_a_big_wheel_that_several_new_environments_need_is_downloaded_once(project, index):
    make_wheel(project.wheels, "1.0", name="big", files={"big/blob": random.Random(0).randbytes(26_000_000)})
    make_history(project.wheels, [CLEAN] * 4, requires=["big"])
    project.use(index)
    project.matrix()
    project.run("cache", "--prune", "0")
    index.requests.clear()
    assert outcomes(project.matrix("--repeat", "2")) == ["clean"] * 4
    assert sum("/big-1.0" in path for path in index.requests) == 1
