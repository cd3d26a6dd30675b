# /// script
# [tool.repro-matrix]
# bug = "Segfault on a stale operation handle after PassManager.run"
# summary = "Printing an operation that a pass has erased. Bindings that notice raise RuntimeError, which is fine."
# note = "The fix ended its first window. It is back from IREE 3.7.0."
# report = "https://github.com/llvm/llvm-project/issues/63916"
# fix = "https://github.com/llvm/llvm-project/pull/70044"
# needs = "iree"
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-compiler>=20230815.614,<=20231004.665", "iree-base-compiler>=3.7.0"]
# outcome = "segfault"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# builds = "iree-compiler<=20230524.529"
# outcome = "error"
# unrelated = true
# ///
from iree.compiler import ir, passmanager

SOURCE = """
func.func @dead_constant() {
  %dead = arith.constant 2.5 : f32
  return
}
"""

with ir.Context():
    module = ir.Module.parse(SOURCE)
    constant = module.body.operations[0].regions[0].blocks[0].operations[0]
    passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
    try:
        text = str(constant)
    except RuntimeError as refusal:
        print(refusal)
