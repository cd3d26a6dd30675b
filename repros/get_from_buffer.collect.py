import array
import gc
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


weights = make_weights()
del weights  # the workaround: the context goes while Python is whole
gc.collect()
