import random
import socket

import pytest

from harness.history import remote as module
from harness.history.repository import NotThere, Repository
from harness.model.errors import Inconclusive
from harness.sources.git import git
from tests.support.histories import History, Submodule, hosting, remote


@pytest.fixture
def host(tmp_path, monkeypatch):
    for name, value in hosting(tmp_path / "host").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(module, "DEPTHS", (2, 4, 8, 16))
    return History(tmp_path / "host" / "toy")


def objects(repository):
    return git(repository.folder, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()


def test_only_the_commits_of_a_range_are_fetched_and_then_serve_offline(host, tmp_path):
    for n in range(100):
        host.commit(f"c{n}", {"file": f"{n}\n", "pin": Submodule(f"{n + 1:040}")}, tag={80: "v1", 90: "v2"}.get(n))
    ids = host.write()
    with remote(host.url, tmp_path / "cache") as repository:
        ends = [repository.resolve("v1"), repository.resolve(ids["c90"])]
        assert repository.ancestry(ends).between(*ends) == {ids[f"c{n}"] for n in range(81, 91)}
        assert set(objects(repository)) == {"commit", "tag"} and len(objects(repository)) < 30
        assert (repository.pointer(ends[0], "pin"), repository.read(ends[1], "file")) == (f"{81:040}", "90\n")
        assert (repository.pointer(ends[0], "file"), repository.read(ends[0], "absent")) == (None, None)
        assert objects(repository).count("blob") == 1
    with remote(host.url, tmp_path / "cache", offline=True) as repository:
        assert len(repository.ancestry([repository.resolve("v1"), ends[1]]).between(*ends)) == 10
        with pytest.raises(Inconclusive, match="offline"):
            repository.resolve(ids["c3"])


def test_a_commit_is_found_by_the_start_of_its_id_or_by_a_day_and_a_limit_is_kept(host, tmp_path):
    for n in range(1, 60):
        host.commit(f"c{n}")
    ids = host.write()
    with remote(host.url, tmp_path / "cache") as repository:
        assert repository.resolve(ids["c56"][:9]) == ids["c56"]
        assert repository.resolve("main@{2025-02-23}") == ids["c53"]
        for ref in ("v9", "--upload-pack=x", "a:b", "f" * 40):
            with pytest.raises(NotThere):
                repository.resolve(ref)
        with pytest.raises(Inconclusive, match="over 30 apart"):
            repository.ancestry([repository.resolve(ids["c1"]), ids["c59"]])


def test_a_range_with_merges_and_disordered_dates_is_as_in_a_whole_clone(host, tmp_path):
    chance, names = random.Random(3), [host.commit("c0")]
    for n in range(1, 30):
        parents = list(dict.fromkeys([names[-1], *chance.sample(names[-6:], 1)]))[:: chance.choice([1, -1])]
        names.append(host.commit(f"c{n}", parents=parents, day=chance.randrange(100)))
    ids = host.write()
    ends = [ids["c15"], ids["c29"]]
    with remote(host.url, tmp_path / "cache") as repository:
        fetched = repository.ancestry(map(repository.resolve, ends)).between(*ends)
    assert fetched == Repository(host.folder, "toy").ancestry(ends).between(*ends) == {ids[n] for n in names[16:]}


def test_a_fetch_stays_within_the_caches_budget(host, tmp_path):
    host.commit("large", {"data": random.Random(0).randbytes(400_000).hex()})
    commit = host.write()["large"]
    with (
        remote(host.url, tmp_path / "cache", budget=200_000) as repository,
        pytest.raises(Inconclusive, match="budget of 200 kB"),
    ):
        repository.read(repository.resolve(commit), "data")


def test_a_host_that_does_not_answer_is_named_without_its_password(host, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "http")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/toy"
        with remote(url, tmp_path / "cache") as repository, pytest.raises(Inconclusive, match="cannot fetch") as caught:
            repository.resolve("v1")
    assert not isinstance(caught.value, NotThere) and "hunter2" not in str(caught.value)
    assert not any(b"hunter2" in file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())


def test_a_checkout_has_its_submodules_and_can_describe_itself(host, tmp_path):
    inner = History(host.folder.with_name("inner"))
    inner.commit("one", {"inner.c": "1"})
    inner.commit("two", {"inner.c": "2"})
    modules = '[submodule "inner"]\npath = inner\nurl = ../inner\n'
    host.commit("first", {".gitmodules": modules, "inner": Submodule(inner.write()["one"])}, tag="v1")
    host.commit("second", {"outer.c": "3"})
    ids = host.write()
    with remote(host.url, tmp_path / "cache") as repository:
        repository.ancestry(map(repository.resolve, ids.values()))
        repository.check_out(ids["second"], tmp_path / "out", offline=False)
        assert git(tmp_path / "out", "describe").startswith("v1-1-g")
    assert [(tmp_path / "out" / name).read_text() for name in ("outer.c", "inner/inner.c")] == ["3", "1"]
