# /// script
# [tool.repro-matrix]
# bug = "Hang or fatal error at exit after get_from_buffer or an FX import"
# summary = "Lending a Python buffer to a context that is still alive when the interpreter exits, as an FX import does."
# report = [
#   "https://github.com/llvm/llvm-project/issues/149414",
#   "https://github.com/iree-org/iree/issues/20102",
# ]
# cause = "https://github.com/llvm/llvm-project/pull/124832"
# fix = "https://github.com/llvm/llvm-project/pull/150561"
# needs = "mlir-bindings"
# workarounds.collect = "Drop every reference to the context, then call gc.collect() before exit"
# workarounds.function = "Keep the context inside a function, never in a global"
# workarounds.dense = "Copy the data with DenseElementsAttr.get in place of get_from_buffer"
#
# [[tool.repro-matrix.expect]]
# builds = [
#   "iree-base-compiler>=3.3.0,<=3.6.0",
#   "circt>=1.105.1.dev19,<=1.126.0",
#   "pycde>=0.7.3,<=0.8.0",
#   "jaxlib>=0.5.1,<=0.7.0",
# ]
# python = "<3.12"
# outcome = "hang"
# phase = "exit"
#
# [[tool.repro-matrix.expect]]
# builds = [
#   "iree-base-compiler>=3.3.0,<=3.6.0",
#   "circt>=1.105.1.dev19,<=1.126.0",
#   "pycde>=0.7.3,<=0.8.0",
#   "jaxlib>=0.5.1,<=0.7.0",
# ]
# python = ">=3.12"
# outcome = "fatal"
# phase = "exit"
# match = "global import state already initialized"
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-compiler<=20230815.614", "circt<=1.56.1", "pycde<=0.3.0", "jaxlib<=0.4.13"]
# outcome = "error"
# match = "AttributeError"
# unrelated = true
# ///
import array
import os
from importlib import import_module
from importlib.util import find_spec

VENDORS = ["iree.compiler", "torch_mlir", "pycde.circt", "circt", "jaxlib.mlir"]
installed = (package for package in VENDORS if find_spec(package.partition(".")[0]))
BINDINGS = os.environ.get("MLIR_BINDINGS") or next(installed, "mlir")
ir = import_module(f"{BINDINGS}.ir")


def make_weights():
    with ir.Context(), ir.Location.unknown():
        data = array.array("f", [0.5, 1.5, 2.5])
        tensor = ir.RankedTensorType.get([len(data)], ir.F32Type.get())
        return ir.DenseResourceElementsAttr.get_from_buffer(data, "weights", tensor)


weights = make_weights()  # keeps its context alive
