import os

import pytest

from harness.environments.ledger import Ledger, Usage, count_bytes
from tests.support.caches import disk_used


@pytest.mark.parametrize(
    ("ledger", "meanwhile", "claimed", "corrected"),
    [(70, 0, 0, 100), (130, 0, 0, 100), (95, 10, 0, 95), (130, 10, 50, 110), (70, 0, 50, 70), (10, 10, 50, 40)],
)
def test_a_count_of_100_corrects_the_ledger_as_far_as_it_is_sure(ledger, meanwhile, claimed, corrected):
    assert Usage(ledger, 999).corrected(100, meanwhile, claimed) == Usage(corrected, meanwhile)


def test_a_count_is_due_once_as_much_has_moved_as_is_there():
    half_replaced = Usage(100).changed(-50).changed(50)
    assert not half_replaced.is_stale and half_replaced.changed(-1).is_stale
    assert Usage(100).in_doubt().changed(500).is_stale


def test_an_earlier_releases_ledger_is_read_and_doubted(tmp_path):
    (tmp_path / "usage.json").write_text("100")
    assert Ledger(tmp_path).read() == Usage(100)
    (tmp_path / "usage-estimated").touch()
    assert Ledger(tmp_path).read().used == 100 and Ledger(tmp_path).read().is_stale


def test_a_ledger_that_cannot_be_written_is_remembered_here_and_unknown_elsewhere(tmp_path):
    (tmp_path / "usage.json").write_text("100")
    (tmp_path / "usage-estimated").mkdir()
    (ledger := Ledger(tmp_path)).write(Usage(50, 1))
    assert (ledger.read(), Ledger(tmp_path).read()) == (Usage(50, 1), None)


def test_a_file_counts_once_however_many_links_it_has(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/file").write_bytes(b"x" * 100_000)
    os.link(tmp_path / "a/file", tmp_path / "link")
    (tmp_path / "symlink").symlink_to("a")
    assert count_bytes(tmp_path) == pytest.approx(disk_used(tmp_path), abs=4096)
