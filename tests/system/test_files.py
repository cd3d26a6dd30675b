from harness.system.files import local_path, read_json, try_lock, write_json


def test_a_damaged_entry_reads_as_a_missing_one(tmp_path):
    write_json(tmp_path / "a/b.json", {"x": 1})
    assert read_json(tmp_path / "a/b.json") == {"x": 1}
    (tmp_path / "a/b.json").write_text('{"x"')
    assert read_json(tmp_path / "a/b.json") is None
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["b.json"]


def test_readers_share_a_lock_and_keep_a_writer_out(tmp_path):
    path = tmp_path / "lock"
    with try_lock(path, shared=True) as one, try_lock(path, shared=True) as two, try_lock(path) as writer:
        assert (one, two, writer) == (True, True, False)


def test_only_paths_and_file_addresses_are_local():
    assert [str(local_path(place)) for place in ("file:///a%20b", "c", "https://d/e")] == ["/a b", "c", "None"]
