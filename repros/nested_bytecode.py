# /// script
# [tool.repro-matrix]
# bug = "Reading bytecode hangs on a deeply nested attribute"
# summary = "Parsing the bytecode of an integer that is nested inside up to nine arrays."
# fix = "https://github.com/llvm/llvm-project/pull/174874"
# needs = "mlir-bindings"
# timeout = 3
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-base-compiler==3.10.0", "jaxlib>=0.8.2,<=0.8.3"]
# outcome = "hang"
# phase = "body"
# ///
import io
import os
from importlib import import_module
from importlib.util import find_spec

VENDORS = ["iree.compiler", "torch_mlir", "pycde.circt", "circt", "jaxlib.mlir"]
installed = (package for package in VENDORS if find_spec(package.partition(".")[0]))
BINDINGS = os.environ.get("MLIR_BINDINGS") or next(installed, "mlir")
ir = import_module(f"{BINDINGS}.ir")

with ir.Context(), ir.Location.unknown():
    for depth in range(1, 10):
        nest = ir.IntegerAttr.get(ir.IntegerType.get_signless(16), 7)
        for _ in range(depth):
            nest = ir.ArrayAttr.get([nest])
        module = ir.Module.create()
        module.operation.attributes["demo.nest"] = nest
        stored = io.BytesIO()
        module.operation.write_bytecode(stored)
        ir.Module.parse(stored.getvalue())
