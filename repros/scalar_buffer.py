# /// script
# [tool.repro-matrix]
# bug = "Segfault in get_from_buffer on a 0-d array or scalar tensor"
# summary = "Making a DenseResourceElementsAttr from a buffer that has no dimensions."
# fix = "https://github.com/llvm/llvm-project/pull/183070"
# needs = "mlir-bindings"
#
# [[tool.repro-matrix.expect]]
# builds = [
#   "iree-compiler>=20231004.665",
#   "iree-base-compiler<=3.10.0",
#   "circt>=1.57.0,<=1.142.0",
#   "pycde>=0.4.0,<=0.9.1",
#   "jaxlib>=0.4.18,<=0.9.1",
#   "mlir>=19.1.0,<=19.1.7",
# ]
# outcome = "segfault"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# # These lack get_from_buffer.
# builds = ["iree-compiler<=20230815.614", "circt<=1.56.1", "pycde<=0.3.0", "jaxlib<=0.4.13"]
# outcome = "error"
# match = "AttributeError"
# unrelated = true
# ///
import os
import struct
from importlib import import_module
from importlib.util import find_spec

VENDORS = ["iree.compiler", "torch_mlir", "pycde.circt", "circt", "jaxlib.mlir"]
installed = (package for package in VENDORS if find_spec(package.partition(".")[0]))
BINDINGS = os.environ.get("MLIR_BINDINGS") or next(installed, "mlir")
ir = import_module(f"{BINDINGS}.ir")


# In a function, so that the context is gone before exit, where some builds have another bug.
def main():
    scalar = memoryview(struct.pack("f", 0.5)).cast("f", shape=[])
    with ir.Context(), ir.Location.unknown():
        print(ir.DenseResourceElementsAttr.get_from_buffer(scalar, "gain", ir.Type.parse("tensor<f32>")))


main()
