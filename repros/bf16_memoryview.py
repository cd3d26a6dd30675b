# /// script
# [tool.repro-matrix]
# bug = "Abort on memoryview of a bf16 DenseElementsAttr"
# summary = "Asking for the buffer of a bf16 attribute aborts the process instead of raising an exception."
# note = "Most builds of late 2024 raise an exception. The abort came back before it was fixed in October 2025."
# fix = "https://github.com/llvm/llvm-project/pull/163564"
# needs = "mlir-bindings"
#
# [[tool.repro-matrix.expect]]
# builds = [
#   "iree-compiler<=20240828.999",
#   "iree-base-compiler>=3.2.0,<=3.8.0",
#   "circt<=1.86.0,!=1.85.1",
#   "circt>=1.95.0,<=1.134.0",
#   "pycde>=0.2.0,<=0.6.0",
#   "pycde>=0.7.3,<=0.9.0",
#   "jaxlib<=0.8.0",
# ]
# outcome = "fatal"
# phase = "body"
# match = "unsupported data type for conversion to Python buffer"
#
# [[tool.repro-matrix.expect]]
# # These keep the bindings elsewhere.
# builds = "pycde<0.2.0"
# outcome = "error"
# match = "No module named 'pycde.circt'"
# unrelated = true
# ///
import os
from importlib import import_module
from importlib.util import find_spec

VENDORS = ["iree.compiler", "torch_mlir", "pycde.circt", "circt", "jaxlib.mlir"]
installed = (package for package in VENDORS if find_spec(package.partition(".")[0]))
BINDINGS = os.environ.get("MLIR_BINDINGS") or next(installed, "mlir")
ir = import_module(f"{BINDINGS}.ir")

with ir.Context():
    biases = ir.DenseElementsAttr(ir.Attribute.parse("dense<[0.25, -4.0, 8.0]> : tensor<3xbf16>"))
    try:
        memoryview(biases)
    except (BufferError, TypeError, ValueError) as refusal:  # the buffer protocol has no format for bf16
        print(refusal)
