from unittest.mock import patch

from harness.config.yaml_tree import read_yaml


def test_a_kept_reading_serves_only_for_the_same_content(tmp_path):
    file, copy = tmp_path / "a.yaml", tmp_path / "copy.json"
    file.write_text("a:\n  - 3.10\n  - {b: c}\n")
    parsed = read_yaml(file, copy)
    with patch("harness.config.yaml_parser.parse_yaml", side_effect=AssertionError):
        kept = read_yaml(file, copy)
    assert kept == parsed
    assert (kept.data, kept.where(("a", 1, "b"))) == ({"a": ["3.10", {"b": "c"}]}, f"{file}:3")

    file.write_text("a:\n  - 3.11\n  - {b: c}\n")
    assert read_yaml(file, copy).data["a"][0] == "3.11"


def test_a_copy_that_is_damaged_or_cannot_be_written_changes_nothing(tmp_path):
    file, damaged = tmp_path / "a.yaml", tmp_path / "copy.json"
    file.write_text("a: b\n")
    damaged.write_text('{"key": "')
    for copy in (damaged, file / "below a file.json"):
        assert read_yaml(file, copy).data == {"a": "b"}
