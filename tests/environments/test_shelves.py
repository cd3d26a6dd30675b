from harness.environments.cache import Cache
from harness.environments.shelves import Shelf
from harness.model.settings import Locations, Options


def test_a_shelf_counts_against_the_budget_and_is_evicted_only_when_idle(tmp_path):
    cache = Cache(Options(tmp_path, 1_000_000), Locations())

    def fill(shelf):
        (shelf.folder / "data").write_bytes(b"x" * 400_000)
        shelf.recount()

    with Shelf(cache.disk, "a", "held").in_use() as held:
        fill(held)
        for name in ("older", "newer"):
            with Shelf(cache.disk, name, name).in_use() as shelf:
                fill(shelf)
    assert {entry.build for entry in cache.entries()} == {"held", "newer"}
    assert 800_000 < cache.disk.measure() <= 1_000_000
