"""`matrix`, end to end, with real uv and tiny wheels."""

import csv
import shutil

import pytest

from harness import load_records
from tests.support.project import PYTHON, outcomes
from tests.support.wheels import ABORT, CLEAN, DEADLOCK, RAISE, SEGFAULT, make_history, make_wheel

COUNT_RUNS = "import os; open({!r}, 'a').write('x')"


def test_every_outcome_reaches_the_table_the_records_and_the_dataframe(project):
    make_history(project.wheels, [CLEAN, DEADLOCK, ABORT, SEGFAULT, RAISE, CLEAN])
    make_wheel(project.wheels, "7.0", tag="cp27-cp27m-win32")
    make_wheel(project.wheels, "8.0", requires=["absent"])
    expected = ["clean", "hang", "fatal", "segfault", "error", "clean", "unavailable", "unavailable"]
    shown = project.run(*project.matrix_words())
    assert "Plan: 8 cells" in shown.stderr
    assert f"bad from 2.0 to 4.0: hang on {PYTHON}, fatal on {PYTHON}, segfault on {PYTHON}" in shown.stdout
    with (project.folder / "reports/compatibility.csv").open() as table:
        assert [row[PYTHON] for row in csv.DictReader(table)] == expected
    frame = load_records(project.folder / "results")
    assert list(frame["outcome"]) == expected
    assert list(frame["reason"].str.partition(":")[0][-2:]) == ["no wheel", "dependencies cannot be resolved"]
    assert frame["installed"][0] == {"toy": "1.0"}


def test_a_record_is_reused_only_while_nothing_that_matters_has_changed(project):
    def cached(*words):
        return project.matrix(*words)[0]["cached"]

    make_wheel(project.wheels, "1.0")
    assert [cached(), cached(), cached("--fresh"), cached("--timeout", "9")] == [False, True, False, False]
    project.write("bug.py", "import toy\ntoy.run()  # edited\n")
    assert [cached(), cached()] == [False, True]
    shutil.rmtree(project.folder / "cache")
    assert [cached("--only-new"), cached()] == [True, False]
    make_wheel(project.wheels, "1.0", ABORT)
    assert outcomes(project.matrix()) == ["fatal"]


def test_a_lock_is_resolved_again_only_when_asked(project):
    make_wheel(project.wheels, "1.0", requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    project.matrix()
    make_wheel(project.wheels, "2.0", name="dep")
    assert project.matrix()[0]["installed"]["dep"] == "1.0"
    assert project.matrix("--fresh")[0]["installed"]["dep"] == "2.0"
    assert project.matrix("--with", "dep<2")[0]["installed"]["dep"] == "1.0"


def test_repeats_are_real_runs_and_disagreement_is_shown(project):
    counter = str(project.folder / "runs")
    make_wheel(
        project.wheels, "1.0", COUNT_RUNS.format(counter) + f"\nif os.path.getsize({counter!r}) % 3 == 0: os.abort()"
    )
    project.matrix()
    (cell,) = project.matrix("--repeat", "6", "--jobs", "1")
    assert (cell["outcome"], cell["counts"]) == ("fatal", {"clean": 4, "fatal": 2})
    assert (project.folder / "runs").read_text() == "x" * 7
    assert "fatal 2/6" in (project.folder / "reports/compatibility.md").read_text()


def test_dependencies_resolve_as_of_the_build_or_the_record_says_why_not(project, index):
    make_history(project.wheels, [CLEAN] * 3, requires=["dep"])
    make_history(project.wheels, [CLEAN] * 2, name="dep")
    index.uploaded = {"toy-1.0": "2019-01-01", "toy-2.0": "2020-06-02", "toy-3.0": "2022-01-01"}
    index.uploaded |= {"dep-1.0": "2020-06-01", "dep-2.0": "2021-01-01"}
    cells = project.matrix()
    assert [cell["installed"]["dep"] for cell in cells] == ["2.0", "1.0", "2.0"]
    assert [cell["resolved_as_of"] for cell in cells] == [None, "2020-06-03T12:00:00Z", "2022-01-02T12:00:00Z"]
    assert "the date was dropped" in cells[0]["lock_note"]
    assert project.matrix("--with", "dep==2.0")[1]["resolved_as_of"] == "2021-01-02T12:00:00Z"


def test_a_fresh_run_counts_only_with_what_resolves_now(project, index):
    make_wheel(project.wheels, "1.0", "import dep; dep.run()", requires=["dep"])
    make_history(project.wheels, [CLEAN, ABORT], name="dep")
    index.uploaded = {"toy-1.0": "2020-01-01", "dep-1.0": "2019-01-01", "dep-2.0": "2019-06-01"}
    assert outcomes(project.matrix()) == ["fatal"]
    index.yanked = {"2.0"}
    (cell,) = project.matrix("--fresh")
    assert (cell["outcome"], cell["installed"]["dep"]) == ("clean", "1.0")
    index.yanked = set()
    assert outcomes(project.matrix("--fresh")) == ["fatal"]


def test_a_companion_is_its_newest_release_not_after_the_build(project):
    make_history(project.wheels, [CLEAN] * 3)
    for version in ("1.0", "1.5", "3.1"):
        make_wheel(project.wheels, version, name="friend")
    project.write("matrix.yaml", "families:\n  toys:\n    packages: toy\n    companions: {pair: friend}\n")
    project.write("bug.py", '# /// script\n# [tool.repro-matrix]\n# needs = "pair"\n# ///\nimport friend\n')
    assert [cell["installed"]["friend"] for cell in project.matrix()] == ["1.0", "1.5", "1.5"]


def test_workarounds_are_measured_where_the_repro_fails(project):
    make_history(project.wheels, [CLEAN, ABORT])
    header = '# /// script\n# [tool.repro-matrix.workarounds]\n# skip = "Do less"\n# hope = "Hope"\n# ///\n'
    project.write("bug.py", header + "import sys, toy\n'skip' in sys.argv or toy.run()\n")
    measured = project.json(*project.matrix_words("--workarounds"))
    assert outcomes(measured["cells"]) == ["clean", "fatal"]
    found = [(cell["version"], cell["workaround"], cell["outcome"]) for cell in measured["workarounds"]]
    assert found == [("2.0", "skip", "clean"), ("2.0", "hope", "fatal")]


def test_a_compiler_input_runs_the_builds_tool_and_records_the_last_pass(project):
    tool = """
import os, sys
assert open(sys.argv[2]).read().endswith("module {}\\n") and sys.argv[1] == "a b;"
if "--mlir-print-ir-before-all" in sys.argv:
    for name in ("early", "guilty"):
        print(f"// -----// IR Dump Before Pass ({name}) //----- //\\nfunc @{name}\\n", file=sys.stderr)
os.abort()
"""
    make_wheel(project.wheels, "1.0", tool, tools=["toy-opt"])
    make_wheel(project.wheels, "2.0")
    project.write("my case.mlir", "// RUN: toy-opt 'a b;' %s | FileCheck %s\nmodule {}\n")
    crash, absent = project.matrix("--repro", "my case.mlir", "--stacks", "once")
    assert (crash["outcome"], crash["last_pass"], crash["ir"]) == ("fatal", "guilty", "func @guilty")
    assert (absent["outcome"], absent["reason"]) == ("unavailable", "this environment has no toy-opt")


def test_shards_merged_in_any_order_equal_one_run(project):
    make_history(project.wheels, [CLEAN, ABORT, CLEAN, RAISE, SEGFAULT, CLEAN, CLEAN])
    project.matrix()
    sizes = [len(project.matrix("--shard", f"{n}/3", "--results", f"r{n}", "--reports", "scrap")) for n in (1, 2, 3)]
    assert sizes == [3, 2, 2]
    project.run("merge", "r3", "r1", "r2", "r1", "--results", "a")
    project.run("merge", "r1", "r2", "--results", "b")
    project.run("merge", "r3", "a", "--results", "b")
    contents = [{path.name: path.read_text() for path in (project.folder / name).iterdir()} for name in "ab"]
    assert contents[0] == contents[1]
    project.run("report", "--results", "a", "--reports", "merged")
    tables = [(project.folder / name / "compatibility.md").read_text() for name in ("merged", "reports")]
    assert tables[0] == tables[1]


def test_a_missing_python_is_unavailable_and_alone_it_fails_the_job(project):
    make_wheel(project.wheels, "1.0")
    assert outcomes(project.matrix("--python", "3.99", "--python", PYTHON)) == ["unavailable", "clean"]
    assert "no interpreter" in project.matrix("--python", "3.99", status=1)[0]["reason"]


def test_nothing_of_this_machine_is_stored_and_output_stays_text(project):
    noisy = r"""
import os, socket, sys, sysconfig
os.write(2, b"\xff\xfe \x1b[31mred\x1b]0;title\x07 \x00 [bold]\n")
sys.stdout = sys.stderr
print(__file__, os.getcwd(), os.__file__, "on", socket.gethostname(), "https://me:hunter2@example.org/x")
print("in", sysconfig.get_config_var("abs_srcdir") + "/Python/ceval.c")
raise ValueError(sys.executable)
"""
    make_wheel(project.wheels, "1.0", noisy)
    project.write("bug.py", f"import toy  # {project.folder}/notes.txt\ntoy.run()\n")
    extra = make_wheel(project.folder / "elsewhere", "1.0", name="extra")
    shown = project.run(*project.matrix_words("--with", f"extra @ {extra.as_uri()}"))
    (cell,) = project.matrix()
    assert "\ufffd\ufffd red \ufffd [bold]\n<env>/lib/" in cell["stderr"]
    assert "in <cpython>/Python/ceval.c" in cell["stderr"]
    assert " on <host> https://example.org/x" in cell["stderr"]
    for private in (str(project.folder.parent), "hunter2", "\x1b", "\\u001b", "/root/", "/home/"):
        assert private not in project.stored_text() + shown.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--repro", "conv2"], "--repro: unknown repro 'conv2'. Nearest: conv2d."),
        (["--repro", "bugg.py"], "there is no file bugg.py. Nearest: bug.py."),
        (["--build", "toy==1.1"], "--build: no build of toy matches 1.1. Nearest: 1.0."),
        (["--build", "circtt"], "unknown package 'circtt': no index or folder has it. Nearest: circt."),
        (["--build", "toy=1"], "--build: 'toy=1' does not select builds"),
        (["--profile", "quik"], "Nearest: quick."),
        (["--python", "banana"], "--python: 'banana' is not a Python"),
        (["--python", "./bug.py"], "is not a working Python"),
        (["--shard", "4/3"], "--shard: '4/3' is not a shard"),
        (["--timeout", "nan"], "--timeout: 'nan' is not a number"),
        (["--results", "bug.py"], "bug.py is a file, not a folder"),
        (["--find-links", "nowhere"], "there is no folder nowhere"),
        (["--frsh"], "Nearest: --fresh."),
        ([word for n in range(100_001 // 50 + 1) for word in ("--python", f"3.{n}")], "the limit is 100,000"),
    ],
)
def test_bad_input_names_its_cause_before_anything_is_installed(project, words, message):
    make_history(project.wheels, [CLEAN] * (50 if len(words) > 100 else 1))
    assert message in project.run(*project.matrix_words(*words), status=2).stderr
    assert not (project.folder / "cache/envs").exists()
