import pytest

from harness.model.errors import BadInput
from harness.system.written import LEDGER, Written, first_free


def test_only_what_was_written_for_the_same_input_and_is_unchanged_is_replaced(tmp_path):
    mine, other, path = Written(tmp_path, "one"), Written(tmp_path, "two"), tmp_path / "small.py"
    mine.write(path, "first")
    mine.write(path, "second")
    assert (path.read_text(), mine.files(), other.files()) == ("second", [path], [])
    assert first_free(path, mine.is_free) == path and first_free(path, other.is_free).name == "small_2.py"
    path.write_text("edited by hand")
    with pytest.raises(BadInput, match="left as it is"):
        mine.write(path, "third")
    mine.remove(path)
    assert path.read_text() == "edited by hand"


def test_an_empty_file_is_free_and_a_link_or_a_folder_is_not(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "link").symlink_to("empty")
    (tmp_path / "dangling").symlink_to("nothing")
    (tmp_path / "folder").mkdir()
    assert [path.name for path in tmp_path.iterdir() if Written(tmp_path, "one").is_free(path)] == ["empty"]


@pytest.mark.parametrize("damage", ["", "[1]", '{"a": 3}', '{"../a": ["one"]}'])
def test_a_damaged_ledger_claims_nothing(tmp_path, damage):
    (tmp_path / LEDGER).write_text(damage)
    (tmp_path / "a").write_text("the user's")
    written = Written(tmp_path, "one")
    assert not written.files() and not written.is_free(tmp_path / "a")
