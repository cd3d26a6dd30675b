import json
import os
import signal

import pytest

from tests.support.probing import deny_landlock
from tests.support.project import PYTHON, ROOT, eventually, outcomes
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel

SCRIPT = """\ufeff# /// script
# dependencies = ["spare"]
# [tool.repro-matrix]
# summary = "Of the original"
# ///
import toy, helper
print(helper.greeting())
toy.ready = True
toy.run()
""".replace("\n", "\r\n")


def words(project, *more, file="bug.py"):
    return [
        "reduce",
        file,
        "--package=toy",
        "--bad=1.0",
        f"--python={PYTHON}",
        "--stacks=never",
        *project.sources,
        *more,
    ]


def test_the_result_stands_alone_keeps_what_the_good_build_needs_and_is_not_worked_out_twice(project):
    make_history(project.wheels, [ABORT, "ready"])
    make_wheel(project.wheels, "1.0", name="spare")
    source, _ = project.write("bug.py", SCRIPT), project.write("helper.py", "def greeting():\n    return 'hi'\n")
    result = project.json(*words(project, "--good=2.0"))
    assert (project.folder / result["file"]).read_text() == "import toy\ntoy.ready = True\ntoy.run()\n"
    assert (result["file"], result["lines"], result["record"]["outcome"]) == ("bug_reduced.py", 3, "fatal")
    assert source.read_bytes() == SCRIPT.encode() and not (project.folder / "bug_reduced").exists()
    assert "bug" not in project.stored_text()
    assert outcomes(project.matrix("--repro", result["file"])) == ["fatal", "clean"]
    again = project.json(*words(project, "--good=2.0"))
    assert result["run_seconds"] > 0 and (again["lines"], again["runs"], again["run_seconds"]) == (3, 0, 0)


def test_a_wrong_output_is_compared_with_the_candidates_own_on_the_good_build(project):
    make_history(project.wheels, ["print(5)", "print(4)"])
    project.write("bug.py", "import toy\nprint('the sum:')\ntoy.run()\n")
    result = project.json(*words(project, "--good=2.0", "--same-output"))
    text = (project.folder / result["file"]).read_text()
    assert text.endswith("# ///\nimport toy\ntoy.run()\n") and "same-output = true" in text


def test_an_interruption_leaves_a_file_that_fails(project):
    make_history(project.wheels, [f"import time\nif 'early' not in dir(): open('mark', 'w'); time.sleep(99)\n{ABORT}"])
    project.write("bug.py", "import toy\ntoy.early = 1\ntoy.run()\n")
    with project.start(*words(project, "-j1")) as process:
        eventually(lambda: list(project.folder.glob("tmp/*/work/mark")))
        os.kill(process.pid, signal.SIGINT)
        process.communicate(timeout=30)
    assert process.returncode == 130 and not project.processes()
    assert "toy.early = 1\ntoy.run()" in (project.folder / "bug_reduced.py").read_text()


@pytest.mark.parametrize(
    ("bodies", "more", "status", "message"),
    [
        ([ABORT], ["--output=./bug.py"], 2, "would overwrite bug.py"),
        ([ABORT], ["--output=mine.py"], 2, "mine.py exists"),
        ([ABORT], ["--good-if=fine"], 2, "Give --good"),
        ([CLEAN], [], 1, "does not show the bug on toy 1.0"),
        ([ABORT, ABORT], ["--good=2.0"], 1, "is no good build"),
    ],
)
def test_what_cannot_be_reduced_is_told_why_and_nothing_is_written(project, bodies, more, status, message):
    make_history(project.wheels, bodies)
    mine = project.write("mine.py", "# by hand\n")
    assert message in project.run(*words(project, *more), status=status).stderr
    assert {path.name for path in project.folder.glob("*.py")} == {"bug.py", "mine.py"}
    assert mine.read_text() == "# by hand\n"


def test_a_hand_written_file_keeps_its_name_and_a_machine_that_cannot_confine_is_warned_first(project):
    make_history(project.wheels, [ABORT])
    mine = project.write("bug_reduced.py", "# by hand\n")
    done = project.run(*words(project, "--json"), preexec_fn=deny_landlock)
    assert done.stderr.index("cannot be confined") < done.stderr.index("The smallest so far")
    assert (json.loads(done.stdout)["file"], mine.read_text()) == ("bug_reduced_2.py", "# by hand\n")


@pytest.mark.index
def test_real_ir_is_reduced_by_the_builds_bindings_and_replayed_as_one_pass(real_project):
    kind = "tensor<4xf32>"
    extra = f"func.func @idle(%x: {kind}) -> {kind} {{\n%y = stablehlo.tanh %x : {kind}\nreturn %y : {kind}\n}}\n"
    real_project.write(
        "bug.mlir", (ROOT / "repros/resource_reshape.mlir").read_text().replace("func.func", extra + "func.func", 1)
    )
    done = real_project.run(
        "reduce", "bug.mlir", "--package=iree", "--bad=3.6.0", "--python=3.11", "--stacks=never", "--json"
    )
    result = json.loads(done.stdout)
    whole, alone = ((real_project.folder / each["file"]).read_text() for each in (result, result["one_pass"]))
    assert result["lines"] <= 14 and "tanh" not in whole and "stablehlo.reshape" in whole
    assert alone.startswith("// RUN: iree-opt") and "iree-stablehlo-canonicalize" in alone
    assert result["one_pass"]["record"]["signature"] == result["record"]["signature"]
