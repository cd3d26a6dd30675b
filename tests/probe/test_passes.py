import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.config.repro import load_repro
from harness.model.settings import Options
from harness.probe.launch import RunSpec
from harness.probe.passes import MARK, LastDump, last_pass
from harness.runner.capacity import Capacity
from harness.runner.run import Runner
from harness.system.text import Scrubber
from tests.support.wheels import make_wheel


@given(st.integers(1, 200), st.sampled_from([b"x.mlir:1:1: error: no\n", b"PLEASE submit\n", b"no\nPlease report\n"]))
def test_the_last_dump_is_found_however_the_stream_is_cut(size, ending):
    stream = MARK + b"A (first) //----- //\nold\n\n" + MARK + b"B (second) //----- //\nfunc {\n}\n\n" + ending
    dump = LastDump()
    for start in range(0, len(stream), size):
        dump.feed(stream[start : start + size])
    assert dump.result() == ("second", "func {\n}")


TOOL = """
import os, sys
if "--mlir-print-ir-before-all" in sys.argv:
    print(f"// -----// IR Dump Before Pass ({sys.argv[1]}) //----- //\\nfunc @f\\n", file=sys.stderr, flush=True)
sys.argv[1] == "guilty" and os.abort()
"""


def test_of_several_steps_the_pass_is_that_of_the_compiler_that_failed(project):
    make_wheel(project.wheels, "1.0", TOOL, tools=["toy-opt"])
    project.write("crash.mlir", "// RUN: toy-opt fine <%s\n// RUN: toy-opt guilty 2>&1 | FileCheck %s\n// CHECK: x\n")
    project.write("wrong.mlir", "// RUN: toy-opt fine <%s | FileCheck %s\n// CHECK: x\n")
    cells = project.matrix("--repro", "crash.mlir", "--repro", "wrong.mlir", "--stacks", "once")
    assert [(c["outcome"], c["last_pass"], c["ir"]) for c in cells] == [
        ("fatal", "guilty", "func @f"),
        ("error", None, None),
    ]


# Stands in for a compiler: its arguments are what it prints, in turn. `begin` and `end` are those of a pass.
COMPILER = """#!/bin/bash
for word; do case $word in
  begin) [[ $* != *before-all* ]] || echo "// -----// IR Dump Before P (the-pass) //----- //" ;;
  end) [[ $* != *after-all* ]] || echo "// -----// IR Dump After P (the-pass) //----- //" ;;
  nap) sleep 0.1 ;;
  stay) sleep 100 ;;
  fail) cat "${0%/*}/said"; exit 1 ;;
esac; done >&2
"""
PLACE = "a.mlir:2:1: error: {}\n%0 = toy.op\n^\n"
NOTE = 'a.mlir:2:1: note: see current operation: %0 = "toy.op"()\n'


def spec_of(folder, line, said="", budget=30):
    (folder / "toy-opt").write_text(COMPILER)
    (folder / "toy-opt").chmod(0o755)
    (folder / "said").write_text(said)
    (folder / "a.mlir").write_text(f"// RUN: {line}\n%0 = toy.op\n")
    return RunSpec(load_repro(folder / "a.mlir"), sys.executable, budget, 10**9, tool_folders=(str(folder),))


@pytest.mark.parametrize(
    ("line", "said", "refusal", "may_be_a_fix"),
    [
        ("toy-opt fail", PLACE.format("words of a dialect's own parser"), True, False),
        ("toy-opt fail", PLACE.format("'toy.op' op result #0 must be an integer") + NOTE, True, True),
        ("toy-opt fail", PLACE.format("'toy.op' op requires attribute 'maps'") + NOTE, True, False),
        ("toy-opt begin fail", PLACE.format("'toy.op' op result #0 must be an integer") + NOTE, False, True),
        ("toy-opt begin fail", PLACE.format("expected 'x' to be tiled") + NOTE, False, True),
        ("toy-opt begin end && toy-opt fail", PLACE.format("odd words"), True, False),
        ("true && toy-opt begin fail", PLACE.format("odd words"), False, True),
        ("toy-opt end && toy-opt fail", "out.mlir:1:1: error: odd words\n%1 = toy.written\n^\n", False, True),
    ],
)
def test_an_error_before_any_pass_is_a_refusal(tmp_path, line, said, refusal, may_be_a_fix):
    runner = Runner(Capacity(1, 10**9), Options())
    verdict = runner.once(spec_of(tmp_path, line, said), Scrubber({}), want_stack=False).verdict
    assert (verdict.outcome, verdict.refusal, verdict.diagnostic) == ("error", refusal, may_be_a_fix)


@pytest.mark.parametrize(
    ("line", "blamed"),
    [
        ("toy-opt begin end begin stay", "the-pass"),
        ("toy-opt" + " begin nap end" * 50, None),
        ("toy-opt begin end stay", None),
        ("toy-opt begin && sleep 100 && cat", None),
    ],
    ids=["stays", "slow", "after the passes", "a later step"],
)
def test_a_hang_names_a_pass_only_if_the_compiler_stays_in_it(tmp_path, line, blamed):
    assert last_pass(spec_of(tmp_path, line, budget=0.5), "hang")[0] == blamed
