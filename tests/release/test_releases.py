"""What each release read and wrote still opens, and still means the same.

A folder here is named after a release's commit. That release wrote its results and documents, so they are never
regenerated.
"""

import json
from pathlib import Path

import pytest

from harness import load_records
from harness.cli.main import COMMANDS, main
from harness.config.corpus import load_corpus
from harness.config.matrix import load_config
from harness.store.codec import decode, encode
from tests.release import scenario
from tests.support.project import PYTHON
from tests.support.records import holds

FIRST, SECOND = Path(__file__).with_name("8b3039b"), Path(__file__).with_name("f2b1167")
RELEASES = [FIRST, SECOND]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
# The keys of these are data, such as the names of packages, and not fields.
BY_NAME = {"installed", "counts", "repros", "workarounds", "failed_workarounds", "skipped"}


def stored_lines(release):
    return [line for path in sorted(release.glob("results/*")) for line in path.read_bytes().splitlines()]


@each_release
def test_every_stored_field_is_read_and_written_again(release):
    lines = stored_lines(release)
    for line in lines:
        assert holds(json.loads(encode(decode(line))), json.loads(line))

    frame = load_records(release / "results", newest=False)
    assert len(frame) == sum(b'"kind":"record"' in line for line in lines)
    probed = json.loads((release / "documents/probe.json").read_text())
    assert set(probed) - {"taken_as", "because"} <= set(frame.columns)


@each_release
def test_headers_mean_what_they_meant(release):
    stored = {entry["name"]: entry for entry in map(json.loads, stored_lines(release)) if entry["kind"] == "repro"}
    repros, errors = load_corpus(release / "repros")
    assert not errors
    assert {repro.filename for repro in repros} == {path.name for path in release.glob("repros/*.*")} - {
        "wrong.round.py"
    }
    for repro in repros:
        # These tell of the run that stored it, and of how that release watched a run, and not of the file.
        meant = {key: value for key, value in stored[repro.name].items() if key not in ("noted_at", "notices", "rules")}
        assert holds(json.loads(encode(repro)), meant), repro.name


def test_every_key_of_the_first_matrix_yaml_is_read():
    config = load_config(FIRST / "matrix.yaml")
    family, profile = config.families["toys"], config.profiles["default"]
    assert (family.packages, family.versions, family.requires) == (("old-toy", "toy"), ">=1", ("friend",))
    assert (family.offers, family.companions) == (("bindings", "toy-opt", "pair"), {"pair": ("friend",)})
    assert (family.env, family.commit_file, family.note) == ({"BINDINGS": "toy"}, "toy/commit.txt", "A made-up family.")
    assert (family.nightly, family.repository) == (("https://example.org/nightly",), "https://example.org/toy")
    assert [(rule.ref, rule.exact) for rule in family.refs] == [("v{1}", False)]
    assert (list(profile.repros), profile.pythons, profile.workarounds) == (["planted", "input"], ("3.11",), True)
    assert (config.bisect_repro, config.bisect_package, config.bisect_python) == ("planted", "toys", "3.11")


def test_every_key_that_the_second_matrix_yaml_added_is_read():
    config = load_config(SECOND / "matrix.yaml")
    toys, rival = config.families["toys"], config.families["rival"]
    assert (toys.modules, toys.stand_ins, toys.triggers) == (("toy",), {"mlir-opt": "toy-opt"}, {"friend": "pair"})
    assert [partner.name for partner in toys.partners] == ["runtime"]
    assert (toys.commit_file, toys.commit_pattern) == ("toy/commit.*", r"built from (\w+)")

    (forked,), (middle, base) = toys.upstream, rival.upstream
    assert (forked.submodule, forked.fork, forked.branch) == ("base", "https://git.example/fork", "trunk")
    assert (middle.installed, middle.files) == ("rival/middle.txt", ("moved", "pin"))
    assert (base.repository, base.via, base.pattern) == (forked.repository, middle.repository, r"BASE = (\w+)")

    assert config.families["forged"].channel and config.profiles["edges"].edges
    assert config.imports == {"buddy": "friend"}


def fields_of(value, path=""):
    """The path and type of every value in a document. Null can stand for any type."""
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item, f"{path}[]")}
    if isinstance(value, dict) and path.rpartition(".")[2] not in BY_NAME:
        return {field for key, item in value.items() for field in fields_of(item, f"{path}.{key}")}
    if value is None:
        return {path}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path, f"{path}: {kind}"}


def test_every_json_document_still_has_its_fields(project, monkeypatch):
    """The newest release's project holds all that the older ones' did, so one run of each command serves for all."""
    scenario.set_up(project, RELEASES[-1])
    documents = scenario.documents(project)
    assert documents.keys() == {path.stem for path in RELEASES[-1].glob("documents/*")} == COMMANDS.keys()
    for release in RELEASES:
        for path in release.glob("documents/*"):
            assert fields_of(json.loads(path.read_text())) - fields_of(documents[path.stem]) == set(), path


@each_release
def test_its_results_merge_and_make_a_report(release, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["merge", str(release / "results")]) == main(["report"]) == 0
    assert "passed over" not in capsys.readouterr().err
    assert "bad on 2.0: fatal on 3.11; clean on 1.0; fixed in 3.0" in (tmp_path / "reports/summary.md").read_text()


@pytest.mark.parametrize(
    ("release", "bad"),
    [(FIRST, {"crash", "input"}), (SECOND, {"checked", "under_pytest", "steps"})],
    ids=["8b3039b", "f2b1167"],
)
def test_check_still_passes_on_its_corpus(project, release, bad):
    scenario.set_up_corpus(project, release)
    checked = project.run("check", "--json", "--python", PYTHON, "--stacks", "never", *project.sources)
    cells = json.loads(checked.stdout)["cells"]
    assert {(cell["repro"], cell["version"]) for cell in cells if cell["outcome"] != "clean"} == {
        (name, "2.0") for name in bad
    }
