"""The hook against IREE's real Python API."""

from dataclasses import replace

import pytest

from harness.capture.calls import read_calls
from harness.capture.watching import watched
from harness.config.matrix import bundled, load_config
from harness.model.repros import bare_cell

SCRIPT = """
import numpy as np
import iree.runtime
from iree.compiler import api, compile_str, ir, passmanager

module = ir.Module.parse('''func.func @twice(%x: tensor<2xi32>) -> tensor<2xi32> {
  %y = arith.addi %x, %x : tensor<2xi32> loc("model.py":7:0)
  return %y : tensor<2xi32>
}''', ir.Context())
passmanager.PassManager.parse("builtin.module(canonicalize)", module.context).run(module.operation)
session = api.Session()
session.set_flags("--iree-hal-target-backends=vmvx")
invocation = session.invocation()
invocation.parse_source(api.Source.wrap_buffer(session, b"module {}"))
invocation.execute()
compiled = compile_str(str(module), target_backends=["vmvx"])
iree.runtime.load_vm_flatbuffer(compiled, driver="local-sync").twice(np.int32([1, 2]))
"""


@pytest.mark.index
def test_each_way_to_call_iree_is_noted(real_project, tmp_path):
    family, notes = load_config(bundled("matrix.yaml")).families["iree"], tmp_path / "notes"
    notes.mkdir()
    ((name, orders),) = watched(replace(bare_cell("3.11"), family=family), folder=notes).env.items()
    real_project.write("calls.py", SCRIPT)
    words = ["--repro=calls.py", "--build=iree-base-compiler==3.7.0", "--python=3.11", f"--env={name}={orders}"]
    assert [cell["outcome"] for cell in real_project.json("matrix", *words)["cells"]] == ["clean"]

    passes, in_process, by_the_tool, run = read_calls(notes, family)
    assert passes.flags == ("--pass-pipeline=builtin.module(canonicalize)",)  # without its options
    assert in_process.flags == by_the_tool.flags == ("--iree-hal-target-backends=vmvx",)
    assert in_process.ir.read_text() == "module {}"
    assert '"model.py":7:0' in by_the_tool.ir.read_text()  # which str() had left out
    assert (run.function, run.flags, run.failed) == ("twice", ("--device=local-sync",), False)
    values = [list(memoryview(each.file.read_bytes()).cast("i")) for each in (*run.inputs, *run.results)]
    assert values == [[1, 2], [2, 4]]
