# /// script
# [tool.repro-matrix]
# bug = "CIRCT's canonicalizer hangs on a comb.add that feeds itself"
# summary = "Canonicalizing a combinational loop of one adder."
# report = "https://github.com/llvm/circt/issues/8865"
# fix = "https://github.com/llvm/circt/pull/8866"
# needs = "circt"
# timeout = 3
#
# [[tool.repro-matrix.expect]]
# builds = "circt>=1.57.0,<=1.128.0"
# outcome = "hang"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# # These write a module's ports in another way.
# builds = "circt<=1.56.1"
# outcome = "error"
# match = "Unable to parse"
# unrelated = true
# ///
import circt
from circt import ir, passmanager

SOURCE = """
hw.module @runaway(out count: i8) {
  %step = hw.constant 2 : i8
  %count = comb.add %count, %step : i8
  hw.output %count : i8
}
"""

with ir.Context() as context:
    circt.register_dialects(context)
    module = ir.Module.parse(SOURCE)
    passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
