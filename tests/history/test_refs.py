import pytest

from harness.config.matrix import bundled, load_config
from harness.history.refs import commit_of, installed_commit, repository_in_metadata, tag_of
from harness.model.builds import Build, Commit
from harness.model.families import Family, RefRule

FAMILY = Family("toy", ("toy",), refs=(RefRule(r"(\d+)\.0", "v{1}"), RefRule(".*", "main@{{date}}", exact=False)))


def test_the_wheels_own_commit_comes_first_then_the_first_rule_that_can_be_filled_in():
    assert commit_of(Build("toy", "3.0"), FAMILY, "abc") == Commit("abc", exact=True)
    assert commit_of(Build("toy", "3.0"), FAMILY, None) == Commit("v3", exact=True)
    assert commit_of(Build("toy", "3.1", released="2020-01-02T03"), FAMILY, None) == Commit("main@{2020-01-02}", False)
    assert commit_of(Build("toy", "3.1"), FAMILY, None) is None


@pytest.mark.parametrize(
    ("version", "tag"),
    [("1.2.0", "v1.2"), ("2.0rc1", "my_toy-2.0.0-rc1"), ("3.1", "rel_3_1"), ("4.0", "release/4.0"), ("5.0", None)],
)
def test_a_versions_tag_is_found_however_it_is_spelt_but_not_another_packages(version, tag):
    tags = ["v1.2.1", "v1.2", "v1.2rc1", "my_toy-2.0.0-rc1", "rel_3_1", "release/4.0", "other-5.0", "5.0-docs", "v"]
    assert tag_of(Build("my-toy", version), tags) == tag


@pytest.mark.parametrize(
    ("text", "commit"),
    [
        ("CIRCT firtool-1.105.0-7-g2d2bee8dc", "2d2bee8dc"),
        ("CIRCT 8493c77f6", "8493c77f6"),
        ("CIRCT firtool-1.105.0", None),
        ("CIRCT unknown git version", None),
    ],
)
def test_circts_library_names_its_commit(tmp_path, text, commit):
    family = load_config(bundled("matrix.yaml")).families["circt"]
    library = tmp_path / family.commit_file.replace("*", ".21")
    library.parent.mkdir(parents=True)
    library.write_bytes(b"\xff\0" + b"f" * 40 + b"\0" + text.encode() + b"\0")
    assert installed_commit(family, tmp_path) == commit


@pytest.mark.parametrize(
    ("lines", "address"),
    [
        (["Project-URL: Source Code, https://github.com/a/toy/tree/main"], "https://github.com/a/toy"),
        (["Project-URL: Funding, https://github.com/sponsors/a", "Home-page: https://toy.example"], None),
        (["Project-URL: Bugs, https://github.com/a/toy/issues"], "https://github.com/a/toy"),
        (["Project-URL: Repository, ext::sh -c id"], None),
    ],
)
def test_the_repository_is_read_from_the_metadata(tmp_path, lines, address):
    (tmp_path / "My_Toy-1.0.dist-info").mkdir()
    (tmp_path / "My_Toy-1.0.dist-info/METADATA").write_text("\n".join(["Name: my-toy", *lines, "", "Text"]))
    assert repository_in_metadata(tmp_path, "my-toy") == address
