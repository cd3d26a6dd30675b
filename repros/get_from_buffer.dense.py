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
        return ir.DenseElementsAttr.get(data)  # the workaround: a copy, so no buffer is lent


weights = make_weights()
