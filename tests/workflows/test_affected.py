import json
import sysconfig
import venv
import zipfile

import pytest

from harness.cli import affected
from harness.config.repro import load_repro
from harness.model.errors import BadInput
from tests.support.commands import run_here
from tests.support.project import PYTHON
from tests.support.records import record, stored


@pytest.fixture
def ask(corpus, monkeypatch):
    """Runs the command beside results in which the planted bug is in 2.0 alone."""
    repro = load_repro(corpus.folder / "repros/planted.py")
    same = {"repro": "planted", "code_digest": repro.code_digest, "platform": sysconfig.get_platform()}
    outcomes = {"1.0": "clean", "2.0": "fatal", "3.0": "clean", "4.0": "clean"}
    stored(corpus.folder / "results", [record(*cell, f"{PYTHON}.0", **same) for cell in outcomes.items()], [repro])
    monkeypatch.chdir(corpus.folder)
    monkeypatch.setattr(affected, "bundled", lambda name: corpus.folder / "nothing bundled")

    def ask(*words, status=0):
        usual = ["--json", "--stacks", "never", "--cache-dir", corpus.folder / "cache"]
        return json.loads(run_here(affected, *words, *usual, status=status))

    return ask


def unpack(corpus, version, folder):
    for wheel in corpus.wheels.glob(f"toy-{version}-*"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder)


def environment(corpus, version):
    folder = corpus.folder / f"venv-{version}"
    venv.create(folder, symlinks=True)
    unpack(corpus, version, folder / f"lib/python{PYTHON}/site-packages")
    return folder


def assert_has_the_planted_bug(found):
    (bug,), (best,) = found["bugs"], found["best"]
    assert (best["requirement"], best["avoids"], best["remain"]) == ("toy==4.0", ["The planted abort"], [])
    assert bug["advice"] == best["advice"] == ["toy==4.0"]
    assert (bug["bug"], bug["nearest"]) == ("The planted abort", "toy==3.0")
    assert bug["workarounds"] == {"planted": {"skip": "Do less"}}
    assert bug["failed_workarounds"] == {"planted": {"hope": "fatal"}}


def test_affected_names_the_bug_the_way_out_and_what_works(corpus, ask):
    assert_has_the_planted_bug(ask("--python", environment(corpus, "2.0")))
    assert ask("--python", environment(corpus, "3.0"))["bugs"] == []
    assert list(ask("--python", environment(corpus, "none"), status=1)["skipped"]) == ["planted"]


def test_a_build_tree_gets_the_same_answer(corpus, ask):
    corpus.write("matrix.yaml", f"pythons: {PYTHON}\nfamilies:\n  toy: {{packages: [toy], modules: [toy]}}\n")
    unpack(corpus, "2.0", corpus.folder / "build/python")
    assert_has_the_planted_bug(ask("--build", "build", "--no-index"))


def test_options_that_cannot_be_meant_are_refused(ask):
    with pytest.raises(BadInput, match="no such folder"):
        ask("--build", "absent", "--no-index")
    with pytest.raises(BadInput, match="go with --build"):
        ask("--offline")
