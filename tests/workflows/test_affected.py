import json
import sysconfig
import venv
import zipfile

import pytest

from harness.analysis.overview import Overview
from harness.cli import affected
from harness.config.repro import load_repro
from harness.model.builds import Build
from harness.model.errors import BadInput
from harness.model.families import Family
from harness.model.judging import Judging
from harness.model.repros import Cell, Repro
from harness.report.terminal import Terminal
from harness.workflows.affected import diagnose
from tests.support.commands import run_here
from tests.support.project import PYTHON
from tests.support.records import InMemory, record, stored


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


def diagnosed(family, results, build, installed, outcomes, repros):
    """`outcomes` are the fields of each repro's run here, by repro and workaround."""

    class Here:
        def measure(self, cell, runs):
            fields = outcomes[cell.repro.name, cell.variant.workaround]
            names = {"repro": cell.repro.name, "package": build.package, "family": family.name}
            return record(build.version, installed=installed, **names, **fields)

    cells = [Cell(repro, "3.11", build, family, 1) for repro in repros]
    return diagnose(cells, Here(), 1, Overview(results), Terminal())


def test_what_must_move_together_does_and_a_renamed_package_is_removed():
    runtime = Family("rt", ("old-rt", "rt"))
    family = Family("toy", ("toy",), partners=(runtime,), companions={"aot": ("aot",), "viz": ("viz",)})
    ran = [record("1", "hang"), record("2", "clean", installed={"toy": "2", "aot": "0.2"}), record("3", "clean")]
    results = InMemory(ran, builds=[Build("rt", "2", era=1)])  # no runtime goes with toy 3
    installed = {"toy": "1", "old-rt": "1", "aot": "0.1", "viz": "7"}
    outcomes = {("bug", None): {"outcome": "hang"}}
    found = diagnosed(family, results, Build("toy", "1"), installed, outcomes, [Repro("bug", "bug.py", "", "")])
    (plan,) = found.moves
    assert plan.requirements == found.bugs[0].advice == ["toy==2", "rt==2", "aot==0.2"]
    assert (plan.unpinned, plan.remove) == (("viz",), ("old-rt",))


def test_a_workaround_that_still_gives_wrong_output_reads_wrong():
    repro = Repro("bug", "bug.py", "", "", workarounds={"hope": "Hope"}, judging=Judging(fail_on="nan"))
    outcomes = {("bug", name): {"outcome": "clean", "stdout": "nan"} for name in (None, "hope")}
    found = diagnosed(Family("toy", ("toy",)), InMemory([]), Build("toy", "1"), {}, outcomes, [repro])
    assert (found.bugs[0].repros, found.bugs[0].failed_workarounds) == ({"bug": "wrong"}, {"bug": {"hope": "wrong"}})
    assert [cell["symptom"] for cell in found.fields] == ["wrong"]
