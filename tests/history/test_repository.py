import subprocess

import pytest

from harness.history.repository import NotThere, Repository
from tests.support.histories import History, Submodule, hosting, snapshot


@pytest.fixture
def origin(tmp_path, monkeypatch):
    for name, value in hosting(tmp_path / "host").items():
        monkeypatch.setenv(name, value)
    return History(tmp_path / "host" / "toy")


def clone(origin, folder, *flags):
    subprocess.run(["git", "-c", "protocol.file.allow=always", "clone", "-q", *flags, origin.url, folder], check=True)
    return Repository(folder, "toy")


def test_a_checkout_takes_its_submodules_from_the_clone_and_leaves_that_alone(origin, tmp_path):
    inner = History(origin.folder.with_name("inner"))
    inner.commit("one", {"inner.c": "1"})
    inner.commit("two", {"inner.c": "2"})
    pins = inner.write()
    modules = f'[submodule "inner"]\npath = inner\nurl = {inner.url}\n'
    origin.commit("first", {".gitmodules": modules, "inner": Submodule(pins["one"])})
    origin.commit("second", {"inner": Submodule(pins["two"])})
    first = origin.write()["first"]
    repository = clone(origin, tmp_path / "my clone", "--recurse-submodules")
    inner.folder.rename(tmp_path / "gone")
    before = snapshot(repository.folder)
    repository.check_out(first, tmp_path / "out", offline=True)
    assert (tmp_path / "out/inner/inner.c").read_text() == "1" and snapshot(repository.folder) == before


def test_a_shallow_clone_gives_no_range_that_its_cut_could_falsify(origin, tmp_path):
    origin.commit("start")
    origin.commit("release", branch="stable")
    origin.commit("one", parents=["start"])
    origin.commit("two")
    ids = origin.write()
    repository = clone(origin, tmp_path / "clone", "--depth=2", "--no-single-branch")
    assert repository.ancestry([ids["one"], ids["two"]]).between(ids["one"], ids["two"]) == {ids["two"]}
    with pytest.raises(NotThere, match="unshallow"):
        repository.ancestry([ids["release"], ids["two"]])
