"""What the release at commit 8b3039b read and wrote. The folder of that name is never regenerated."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from harness import load_records
from harness.config.corpus import load_corpus
from harness.config.matrix import load_config
from harness.store.codec import decode, encode
from tests.support.project import PYTHON
from tests.support.records import holds
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel

RELEASE = Path(__file__).with_name("8b3039b")
LINES = [line for path in sorted(RELEASE.glob("results/*")) for line in path.read_bytes().splitlines()]
BY_NAME = {"installed", "counts", "repros", "workarounds", "failed_workarounds", "skipped"}


def test_every_stored_field_is_read_and_written_again():
    for line in LINES:
        assert holds(json.loads(encode(decode(line))), json.loads(line))
    frame = load_records(RELEASE / "results", newest=False)
    assert len(frame) == sum(b'"kind":"record"' in line for line in LINES)
    assert set(json.loads((RELEASE / "documents/probe.json").read_text())) <= set(frame.columns)


def test_headers_mean_what_they_meant():
    repros, errors = load_corpus(RELEASE / "repros")
    stored = {entry["name"]: entry for entry in map(json.loads, LINES) if entry["kind"] == "repro"}
    assert not errors and {repro.name for repro in repros} == stored.keys()
    for repro in repros:
        assert holds(json.loads(encode(repro)), stored[repro.name])


def test_every_key_of_matrix_yaml_is_read():
    config = load_config(RELEASE / "matrix.yaml")
    family, profile = config.families["toys"], config.profiles["default"]
    assert (family.packages, family.versions, family.requires) == (("old-toy", "toy"), ">=1", ("friend",))
    assert (family.offers, family.companions) == (("bindings", "toy-opt", "pair"), {"pair": ("friend",)})
    assert (family.env, family.commit_file, family.note) == ({"BINDINGS": "toy"}, "toy/commit.txt", "A made-up family.")
    assert (family.nightly, family.repository) == (("https://example.org/nightly",), "https://example.org/toy")
    assert [(rule.ref, rule.exact) for rule in family.refs] == [("v{1}", False)]
    assert (list(profile.repros), profile.pythons, profile.workarounds) == (["planted", "input"], ("3.11",), True)
    assert (config.bisect_repro, config.bisect_package, config.bisect_python) == ("planted", "toys", "3.11")


def fields_of(value, path=""):
    """The path and type of every value in a document. Null can stand for any type."""
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item, f"{path}[]")}
    if isinstance(value, dict) and path.rpartition(".")[2] not in BY_NAME:
        return {field for key, item in value.items() for field in fields_of(item, f"{path}.{key}")}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path} if value is None else {path, f"{path}: {kind}"}


def test_every_json_document_still_has_its_fields(project):
    make_history(project.wheels, [CLEAN, ABORT, CLEAN], tools=["toy-opt"], files={"toy/commit.txt": "ab" * 20})
    make_wheel(project.wheels, "1.0", name="friend")
    shutil.copytree(RELEASE / "repros", project.folder / "repros")
    project.write("matrix.yaml", (RELEASE / "matrix.yaml").read_text().replace("3.11", PYTHON))
    project.write("fails.py", "1/0")
    uv, words = [find_uv_bin(), "--no-cache", "--quiet"], [*project.sources, "--stacks", "never"]
    subprocess.run([*uv, "venv", "--python", sys.executable, project.folder / "v"], check=True)
    install = ["pip", "install", "--python", project.folder / "v", *project.sources, "toy==2.0", "friend"]
    subprocess.run([*uv, *install], check=True, env=project.env)
    project.run("matrix", *words, "--build", "toy==1.0", "--results", "old")
    documents = {
        "matrix": project.json("matrix", *words),
        "check": project.json("check", *words, status=1),
        "bisect": project.json("bisect", "--bad", "2.0", *words),
        "probe": project.json("probe", "fails.py", status=1),
        "affected": project.json("affected", "--python", "./v", "--stacks", "never"),
        "report": project.json("report"),
        "diff": project.json("diff", "old", "results", status=1),
        "merge": project.json("merge", "old", RELEASE / "results", "--results", "merged"),
        "cache": project.json("cache"),
    }
    assert documents.keys() == {path.stem for path in RELEASE.glob("documents/*")}
    for name, document in documents.items():
        released = json.loads((RELEASE / f"documents/{name}.json").read_text())
        assert fields_of(released) - fields_of(document) == set(), name


def test_its_results_make_a_report(project):
    shown = project.run("report", "--results", RELEASE / "results")
    assert "passed over" not in shown.stderr
    assert (
        "bad on 2.0: fatal on 3.11; clean on 1.0; fixed in 3.0" in (project.folder / "reports/summary.md").read_text()
    )
