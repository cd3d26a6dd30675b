"""Which of a repro's commands compile, and which run."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from harness.config.matrix import bundled, load_config
from harness.config.repro import read_repro
from harness.model.lit import run_lines
from harness.model.settings import Staging
from harness.model.steps import read_steps, script_of

FAMILIES = load_config(bundled("matrix.yaml")).families
RUN = "iree-run-module --device=local-sync --function=f --input='2xi32=1 2' --input @b.npy --expected_output=2xi32=3"


def steps_of(tmp_path, name, text, family="iree"):
    (tmp_path / "a.mlir").write_text("ir")
    return read_steps(read_repro(Path(tmp_path, name), text, Staging()), FAMILIES[family])


@pytest.mark.parametrize("family", ["iree", "iree-rt"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mlir", f"// RUN: iree-compile --x=1 %s --y z -o %t\n// RUN: {RUN} \\\n// RUN: --module=%t\n"),
        ("a.mlir", f"// RUN: iree-compile --x=1 --y z <%s | {RUN} --module=- | FileCheck %s\n"),
        ("a.mlir", f"// RUN: cd %S && cat %s | iree-compile - --x=1 --y z > %t.vmfb && not {RUN} --module %t.vmfb\n"),
        ("r.sh", f"set -e\n# iree-compile b\niree-compile --x=1 \\\n --y z ./a.mlir -o=m 2>&1\n{RUN} --module=./m\n"),
        ("r.sh", f'F="--x=1 --y z"; D=$(dirname "$0")\ntime iree-compile $F "$D/a.mlir" -o $D/m\n{RUN} --module=m'),
        ("r.sh", f"cat <<E\niree-compile it's\nE\nif A=1 iree-compile a.mlir --x=1 --y z -o m; then {RUN} <m; fi"),
    ],
)
def test_every_way_to_write_them_gives_the_same_steps(tmp_path, name, text, family):
    steps = steps_of(tmp_path, name, text, family)
    (compiling,), (running,) = steps.compiles, steps.runs
    assert (compiling.tool, compiling.flags, compiling.source) == ("iree-compile", ("--x=1", "--y", "z"), "a.mlir")
    assert steps.text_of(compiling) == steps.repro.texts["a.mlir"]
    assert running.compiled_by is compiling
    assert (running.function, running.inputs, running.expected) == ("f", ("2xi32=1 2", "@b.npy"), ("2xi32=3",))
    assert running.flags == ("--device=local-sync",)

    again = read_steps(
        steps.edited(replace(compiling, flags=("-O 50%",)), replace(running, inputs=())), FAMILIES[family]
    )
    assert (again.compiles[0].flags, again.compiles[0].source) == (("-O 50%",), "a.mlir")
    assert (again.runs[0].inputs, again.runs[0].compiled_by) == ((), again.compiles[0])
    assert [each.words for each in again.others] == [each.words for each in steps.others]


def test_ir_that_a_step_makes_is_no_file_of_the_repro(tmp_path):
    text = "// RUN: iree-compile --help | grep x\n// RUN: iree-opt --cse %s | iree-compile - -o %t\n"
    steps = steps_of(tmp_path, "a.mlir", text)
    assert [(step.tool, steps.text_of(step)) for step in steps.compiles] == [("iree-opt", text), ("iree-compile", None)]


def test_one_command_needs_a_shell_only_once_it_is_two(tmp_path):
    steps = steps_of(tmp_path, "a.mlir", "// RUN: mlir-opt --cse %s\n", "llvm-release")
    (step,) = steps.compiles
    assert steps.edited(replace(step, flags=("--inline",))).words() == ["mlir-opt", "--inline", "a.mlir"]
    assert steps.with_commands({step.command: "a | b"}).words() == ["bash", "-c", "set -o pipefail\na | b", "a.mlir"]


def test_a_computed_word_is_still_computed_after_an_edit(tmp_path):
    text = 'iree-compile() { echo "$@"; }\nn=0\nfor n in 1 2; do iree-compile a.mlir "--n=$n" -o $(echo m); done\n'
    steps = steps_of(tmp_path, "r.sh", text)
    step = steps.compiles[-1]
    script = script_of(steps.edited(replace(step, flags=(*step.flags, "$n"))))
    printed = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed == "--n=1 $n a.mlir -o m\n--n=2 $n a.mlir -o m\n"
    assert len(steps.compiles) == 1


def test_a_python_script_has_none(tmp_path):
    assert steps_of(tmp_path, "s.py", "print('iree-compile a.mlir')\n").compiles == ()


def test_run_lines_are_read_back_as_the_words_that_they_were_written_from(tmp_path):
    flags = ("--a=1 2", "--b=\"x\" \\ 'y'", "--c=5%", "--d=%size", "(e)", "--f=$g*", *(f"--long{n}" for n in range(30)))
    text = run_lines(["iree-compile", *flags, "%s", "|", "iree-run-module", "--input=@%S/a.npy"], ["true"])
    steps = steps_of(tmp_path, "a.mlir", text)
    assert (steps.compiles[0].flags, steps.runs[0].inputs) == (flags, ("@a.npy",))
    assert max(map(len, text.splitlines())) <= 120
