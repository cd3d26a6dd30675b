import subprocess

import pytest

from harness.cli.main import main
from tests.support.histories import HOST, History, Submodule, hosting, snapshot
from tests.support.project import PYTHON, pairs
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel, project_files

HOSTILE = "<script>alert(1)</script> \x1b[31m$(touch pwned) [a](b)"


@pytest.fixture
def toy(project, tmp_path):
    project.env |= hosting(tmp_path / "host")
    return History(tmp_path / "host" / "toy")


def test_a_clone_with_a_release_branch_and_a_merge_gives_both_commits_and_is_not_touched(project, toy):
    make_history(project.wheels, [CLEAN, ABORT, CLEAN])
    toy.commit("start", project_files("toy", CLEAN))
    toy.commit("release", {"notes": "1"}, branch="stable", tag="v1.0")
    toy.commit("feature", {"a": "1"}, parents=["start"], branch="feature")
    toy.commit(HOSTILE, {"body.py": ABORT}, branch="feature")
    toy.commit("meanwhile", {"b": "1"}, parents=["start"])
    toy.commit("merge", {"a": "1", "body.py": ABORT}, parents=["meanwhile", HOSTILE], tag="toy-2.0")
    toy.commit("half a fix", {"body.py": "def ("})
    toy.commit("the rest", {"body.py": CLEAN}, tag="3.0")
    ids = toy.write()
    toy.git("reset", "-q", "--hard")
    (toy.folder / "body.py").write_text("work in progress")
    before = snapshot(toy.folder)
    project.env["GIT_DIR"] = str(toy.folder / ".git")  # as under `git bisect run`

    answer = project.bisect("--bad", "2.0", "--commit", "--source", toy.folder)

    broke, fixed = answer["changes"]
    assert (broke["culprit"]["commit"], broke["culprit"]["untested"]) == (ids[HOSTILE], [])
    assert "toy 1.0 is no ancestor" in " ".join(broke["notes"])
    assert (fixed["culprit"]["commit"], fixed["culprit"]["untested"]) == (ids["the rest"], [ids["half a fix"]])
    assert "1 commit gave no answer: does not build" in fixed["notes"][-1]
    assert snapshot(toy.folder) == before
    page, stored = (project.folder / "reports/index.html").read_text(), project.stored_text()
    assert "<script>alert" not in page and "alert(1)" in page and "\x1b" not in stored and str(toy.folder) not in stored
    assert "+g" not in (project.folder / "reports/compatibility.csv").read_text()


def test_the_repository_in_the_metadata_is_built_by_a_command_with_the_suspect_first_and_only_once(project, toy):
    crash = "raise ValueError('the arena_pool is exhausted')"
    for version, body in {"1.0": CLEAN, "2.0": crash}.items():
        metadata = f"Metadata-Version: 2.1\nName: toy\nVersion: {version}\nProject-URL: Source, {toy.url}\n"
        make_wheel(project.wheels, version, body, files={f"toy-{version}.dist-info/METADATA": metadata})
    toy.commit("start", project_files("toy", CLEAN), tag="v1.0")
    for n in range(1, 30):
        message, files = ("Shrink the arena pool", {"body.py": crash}) if n == 23 else (f"step {n}", {"other": str(n)})
        toy.commit(message, files, tag="v2.0" if n == 29 else None)
    ids, log = toy.write(), project.folder / "built"
    build = f"""echo $COMMIT >> {log}; $PYTHON -c 'import backend; backend.build_wheel("dist")'"""
    words = project.bisect_words("--good", "1.0", "--bad", "2.0", "--commit", "--build-command", build)

    first, again = project.run(*words), project.json(*words)

    assert first.stderr.index(f"runs code from {toy.url}") < first.stderr.index("Building")
    assert log.read_text().split() == [ids["Shrink the arena pool"], ids["step 22"]]
    (change,) = again["changes"]
    assert change["culprit"]["commit"] == ids["Shrink the arena pool"]
    assert [suspect["commit"] for suspect in change["suspects"]] == [ids["Shrink the arena pool"]]
    assert change["compare"] == f"{toy.url}/compare/{ids['start']}...{ids['step 29']}"


def library(folder, *calls):
    source = "".join(f"void {name}(void);" for name in calls) + f"void f(void) {{ {'(); '.join(calls)}(); }}"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "lib.so"], input=source, text=True, check=True)
    return (folder / "lib.so").read_bytes()


def test_a_new_import_leads_through_a_submodule_and_a_fork_to_an_upstream_suspect(project, toy, tmp_path):
    for version, body, calls in (("1.0", CLEAN, ["PyOld", "PyKept"]), ("2.0", ABORT, ["PyKept", "Py_Initialize"])):
        make_wheel(project.wheels, version, body, files={f"toy/_core.{version}.so": library(tmp_path, *calls)})
    base, fork = (History(toy.folder.with_name(name)) for name in ("base", "fork"))
    for history in (base, fork):
        history.commit("one", {"core.c": "int a;\n"})
    fork.commit("a carried patch", {"patch.c": "int b;\n"})
    base.commit("two", {"test/core.c": "Py_Initialize();\n", "other.c": "// Py_Initialize() is not called\n"})
    base.commit("three", {"core.c": "int a;\nvoid f() { Py_Initialize(); }\n"})
    base.commit("four", {"more.c": "int c;\n"})
    ids = base.write() | fork.write()
    toy.commit("first", {"base": Submodule(ids["a carried patch"])}, tag="v1.0")
    toy.commit("second", {"base": Submodule(ids["four"])}, tag="v2.0")
    toy.write()
    pin = f"{{repository: {base.url}, submodule: base, fork: {fork.url}}}"
    families = f"families: {{toy: {{packages: toy, repository: {toy.url}, upstream: {pin}}}}}"
    project.write("matrix.yaml", f"pythons: {PYTHON}\n{families}\n")
    words = ["--good", "1.0", "--bad", "2.0"]

    (plain,) = project.bisect(*words)["changes"]
    assert (plain["symbols"]["added"], plain["symbols"]["removed"]) == (["Py_Initialize"], ["PyOld"])
    assert (plain["upstream"], plain["suspects"], plain["culprit"]) == ([], [], None)
    assert not list(project.folder.glob("cache/envs/*git*"))

    (change,) = project.bisect(*words, "--suspects")["changes"]
    (found,) = change["upstream"]
    assert [found[key] for key in ("good", "bad", "exact", "commits")] == [ids["one"], ids["four"], False, 3]
    assert "a carried patch" in found["notes"][0]
    (suspect,) = change["suspects"]
    assert (suspect["repository"], suspect["commit"], change["culprit"]) == (base.url, ids["three"], None)
    assert "Py_Initialize" in suspect["evidence"][0]

    lost = project.bisect(*words, "--suspects", "--commit", "--source", f"{HOST}gone")
    assert pairs(lost) == [("1.0", "2.0")] and lost["changes"][0]["symbols"] == plain["symbols"]
    assert "cannot fetch" in lost["changes"][0]["notes"][-1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--source", "nowhere"], "no folder, and no address"),
        (["--source", "wheels"], "not a git repository"),
        (["--source", "lvm-project=wheels"], "Nearest: llvm-project"),
        (["--build-command", "make"], "is for --commit"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(project, words, message, monkeypatch, capsys):
    monkeypatch.chdir(project.folder)
    assert main(project.bisect_words("--bad", "2.0", "--cache-dir", "cache", *words)) == 2
    assert message in capsys.readouterr().err
