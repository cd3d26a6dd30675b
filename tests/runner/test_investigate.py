import shutil

import pytest

from tests.support.wheels import SEGFAULT, make_history, make_wheel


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
    project.write("my case.mlir", "// RUN: toy-opt 'a b;' %s\nmodule {}\n")
    crash, absent = project.matrix("--repro", "my case.mlir", "--stacks", "once")
    assert (crash["outcome"], crash["last_pass"], crash["ir"]) == ("fatal", "guilty", "func @guilty")
    assert (absent["outcome"], absent["reason"]) == ("unavailable", "this environment has no toy-opt")


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_stacks_always_takes_one_for_every_cell(project):
    make_wheel(project.wheels, "1.0", "import ctypes; ctypes.pythonapi.Py_FatalError(b'planted')")
    project.write("other.py", "import toy\ntoy.run()\n")
    cells = project.matrix("--repro", "bug.py", "--repro", "other.py", "--stacks", "always")
    assert ["ffi_call" in cell["stack"] for cell in cells] == [True, True]


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_a_stack_is_of_its_own_cell_and_a_record_with_none_is_not_reused(project):
    make_wheel(project.wheels, "1.0", "import dep; dep.run()", requires=["dep"])
    make_history(project.wheels, [SEGFAULT, "import faulthandler; faulthandler._sigsegv()"], name="dep")
    assert project.matrix("--with", "dep==1.0")[0]["stack"] is None
    first, second = (project.matrix("--with", f"dep=={n}.0", "--stacks", "once")[0] for n in (1, 2))
    assert (first["cached"], "ffi_call" in first["stack"], "ffi_call" in second["stack"]) == (False, True, False)
