# /// script
# # The good build has no wheel for an older Python.
# requires-python = ">=3.13"
#
# [tool.repro-matrix]
# bug = "CIRCT's canonicalizer is quadratically slow on a wide comb.concat"
# summary = "Canonicalizing a bus of 3,000 bits that is split into single bits and joined again."
# fix = "https://github.com/llvm/circt/pull/10611"
# needs = "circt"
# slower-than = "3x"
# good = "1.150.2"
#
# [[tool.repro-matrix.expect]]
# builds = "circt<=1.149.0"
# ///
import circt
from circt import ir, passmanager

WIDTH = 3000
bits = [f"%bit{n}" for n in range(WIDTH)]
taps = "\n".join(f"{bit} = comb.extract %bus from {n} : (i{WIDTH}) -> i1" for n, bit in enumerate(bits))
SOURCE = f"""
hw.module @rejoin(in %bus: i{WIDTH}, out same: i{WIDTH}) {{
  {taps}
  %same = comb.concat {", ".join(reversed(bits))} : {", ".join(["i1"] * WIDTH)}
  hw.output %same : i{WIDTH}
}}
"""

with ir.Context() as context:
    circt.register_dialects(context)
    module = ir.Module.parse(SOURCE)
    passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
