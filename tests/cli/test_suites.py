import pytest

from harness.cli.suites import build_named


@pytest.mark.parametrize(
    ("wanted", "name"),
    [("v3.8", "3.8.0"), ("one/build/", "build"), ("./two/build", "two/build"), ("./latest", "latest"), ("3.9", None)],
)
def test_good_names_a_version_or_a_tree_as_it_was_given(tmp_path, monkeypatch, wanted, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "latest").symlink_to("build-7")
    assert build_named(wanted, ["3.8.0", "build", "two/build", "latest"]) == name
