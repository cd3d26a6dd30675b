"""The budget, on environments that are laid out by hand as uv would lay them out."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from harness.environments import disk, eviction
from harness.environments.ledger import Ledger
from harness.environments.slots import CacheSlot, Facts, keeping
from harness.model.errors import Inconclusive, Interrupted
from harness.system.waits import current_waits
from tests.support.caches import disk_used
from tests.support.project import eventually

WHEEL = 1_000_000


class NoUv:
    def prune(self):
        pass

    def clean(self):
        pass


class Shop:
    """A cache with room for three and a half wheels. Each use has a `Disk` of its own, as another process would."""

    def __init__(self, folder):
        self.folder = folder

    @property
    def disk(self):
        return disk.Disk(self.folder, NoUv(), 3_800_000)

    @contextmanager
    def using(self, name, *packages, meanwhile=lambda: None, private=False):
        slot = CacheSlot(self.folder, name)
        wheels = {f"{package}-1-py3-none-any.whl": package for package in packages or [name]}
        sizes = dict.fromkeys(wheels, WHEEL)

        def fill():
            meanwhile()
            slot.venv.mkdir(parents=True)
            added = sum(map(self._download, wheels.values()))
            for package in wheels.values():
                os.link(self.folder / f"uv/archive-v0/{package}/data", slot.venv / package)
            return Facts("3", name, wheels=wheels, sizes=sizes), added

        with slot.in_use(lambda: self.disk.build(slot, sizes, fill, private=private), name):
            yield

    def _download(self, package):
        uv = self.folder / "uv"
        if (uv / f"archive-v0/{package}").exists():
            return 0
        for folder in (f"archive-v0/{package}", "files-v0/00", f"wheels-v8/url/at-{package}/{package}"):
            (uv / folder).mkdir(parents=True, exist_ok=True)
        (uv / f"archive-v0/{package}/data").write_bytes(b"x" * WHEEL)
        os.link(uv / f"archive-v0/{package}/data", uv / f"files-v0/00/{package}")
        link = uv / f"wheels-v8/url/at-{package}/{package}/1-py3-none-any"
        link.symlink_to(f"../../../../archive-v0/{package}")
        return WHEEL + 40_000

    def use(self, name, *packages, **options):
        with self.using(name, *packages, **options):
            pass

    def holds(self):
        return tuple("".join(sorted(os.listdir(self.folder / part))) for part in ("envs", "uv/files-v0/00"))


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    for name in "abc":
        shop.use(name)
        os.utime(tmp_path / f"envs/{name}/ready.json", (ord(name), ord(name)))
    shop.disk.measure()
    return shop


@contextmanager
def stuck(monkeypatch, module, name, work):
    """Has `work` stop inside a function for as long as the block lasts."""
    reached, go, real = threading.Event(), threading.Event(), getattr(module, name)

    def slow(*arguments):
        if not reached.is_set():
            reached.set()
            assert go.wait(30)
        return real(*arguments)

    monkeypatch.setattr(module, name, slow)
    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        assert reached.wait(30)
        try:
            yield
        finally:
            go.set()
    working.result()


def test_an_eviction_knows_what_it_freed_without_a_count(shop, monkeypatch):
    monkeypatch.setattr(disk, "count_bytes", None)
    shop.use("d")
    assert shop.holds() == ("bcd", "bcd")
    assert Ledger(shop.folder).read().used == pytest.approx(disk_used(shop.folder), abs=50_000)


def test_an_environment_in_use_stays(shop):
    with shop.using("a"):
        os.utime(shop.folder / "envs/a/ready.json", (0, 0))
        shop.use("d")
    assert shop.holds() == ("acd", "acd")


def test_a_build_waits_for_environments_that_will_be_idle_and_not_for_those_that_are_kept_open(shop):
    with keeping(), shop.using("a"), shop.using("b"), shop.using("c"):
        shop.use("d")
        assert shop.holds() == ("abcd", "abcd")
    with ThreadPoolExecutor() as pool, shop.using("a"), shop.using("b"), shop.using("c"):
        waiter = pool.submit(shop.use, "e")
        eventually(lambda: shop.holds()[0] == "abc" and disk.ROOM in [wait.what for wait in current_waits()])
        assert not waiter.done()
    waiter.result()
    assert len(shop.holds()[0]) == 3


def test_a_wheel_stays_for_the_build_that_evicts_its_last_environment(shop):
    shop.use("d", "a", "d")
    assert shop.holds() == ("cd", "acd")


@pytest.mark.parametrize("private", [False, True])
def test_a_wheel_stays_while_another_build_is_installing_it(shop, private):
    shop.use("d", "b", private=private, meanwhile=lambda: shop.disk.trim(1_500_000))
    assert shop.holds() == ("d", "b")


def test_a_wheel_that_another_address_leads_to_stays(shop):
    (shop.folder / "uv/wheels-v8/pypi/a").mkdir(parents=True)
    (shop.folder / "uv/wheels-v8/pypi/a/1-py3-none-any").symlink_to("../../../archive-v0/a")
    shop.use("d")
    assert shop.holds() == ("cd", "acd")


def test_others_install_and_evict_while_the_cache_is_counted(shop, monkeypatch):
    with stuck(monkeypatch, disk, "count_bytes", shop.disk.measure):
        shop.use("d")
    assert shop.holds() == ("bcd", "bcd")
    assert Ledger(shop.folder).read().used == pytest.approx(disk_used(shop.folder), abs=50_000)


def test_only_who_lacks_room_waits_for_a_deletion_and_says_so(shop, monkeypatch):
    with ThreadPoolExecutor() as pool, stuck(monkeypatch, eviction._Deletion, "delete", lambda: shop.use("d")):
        shop.use("e", "c")
        waiter = pool.submit(shop.use, "f")
        eventually(lambda: [wait.what for wait in current_waits()].count(disk.EVICTION) == 2)
    waiter.result()
    assert shop.holds() == ("cdef", "cdf")


def test_what_a_killed_process_had_set_aside_is_deleted_by_the_next(shop, monkeypatch):
    def killed():
        raise Interrupted

    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr(eviction, "check_interrupted", killed)
        shop.use("d")
    assert shop.holds() == ("bc", "abc")
    shop.use("d")
    assert shop.holds() == ("bcd", "bcd") and not list(shop.folder.glob(".evicted-*"))


def test_what_a_failed_build_left_counts_against_the_budget(shop):
    def fail():
        (shop.folder / "uv/half").write_bytes(b"x" * WHEEL)
        raise Inconclusive("the connection was cut")

    with pytest.raises(Inconclusive):
        shop.use("d", meanwhile=fail)
    shop.use("e")
    assert shop.holds() == ("ce", "ce")
