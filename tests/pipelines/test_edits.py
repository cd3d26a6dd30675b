import subprocess

import pytest

from harness.judge.hand_overs import NOT_FINISHED
from harness.model.families import NO_FAMILY
from harness.model.repros import Repro, Rules
from harness.model.steps import read_steps
from harness.pipelines.edits import finishing


def finish(folder, script, tool):
    files = {"a.mlir": "the input\n", "toy-opt": f"#!/bin/sh\n{tool}\n"}
    repro = Repro("a", "a.sh", script, "", command=("bash", "%s"), form="shell", files=files, rules=Rules(shell=True))
    steps = read_steps(repro, NO_FAMILY)
    edited = finishing(steps, steps.compiles[-1], ["--rest"], "the module\n")
    for name, text in edited.texts.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    env = {"PATH": f"{folder}:/usr/bin:/bin"}
    return subprocess.run(edited.words(), cwd=folder, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    "script",
    [
        "toy-opt --all a.mlir",
        "toy-opt --all < a.mlir > out; cat out",
        "set -o pipefail; seq 100000 | env A=1 toy-opt --all | cat",
    ],
)
def test_the_step_gets_the_module_wherever_it_stands(tmp_path, script):
    done = finish(tmp_path, script, 'echo "$1"; cat "$2"')
    assert (done.returncode, done.stdout, done.stderr) == (0, "--rest\nthe module\n", "")


def test_a_step_that_fails_is_heard_of_through_any_redirection(tmp_path):
    assert NOT_FINISHED in finish(tmp_path, "{ toy-opt a.mlir 2>&1 | grep right; } 2>/dev/null", "exit 3").stderr
