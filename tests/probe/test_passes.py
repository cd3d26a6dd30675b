from hypothesis import given
from hypothesis import strategies as st

from harness.probe.passes import MARK, LastDump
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
