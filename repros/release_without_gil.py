# /// script
# [tool.repro-matrix]
# bug = "Segfault when a lent buffer is released without the GIL"
# summary = "Destroying a context that holds a lent buffer while the GIL is released."
# note = "The fix held until the stable-ABI wheels of IREE and torch-mlir, which Python 3.12 and newer get."
# fix = "https://github.com/llvm/llvm-project/pull/124832"
# needs = "mlir-bindings"
#
# [[tool.repro-matrix.expect]]
# builds = [
#   "iree-compiler>=20231004.665",
#   "iree-base-compiler<=3.2.0",
#   "circt>=1.57.0,<=1.105.1.dev7",
#   "pycde>=0.4.0,<=0.6.1",
#   "jaxlib>=0.4.18,<=0.5.0",
#   "mlir>=19.1.0,<=19.1.7",
# ]
# outcome = "segfault"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# # The stable-ABI wheels call PySys_GetObject in the deleter before they take the GIL.
# builds = ["iree-base-compiler>=3.11.0", "torch-mlir>=20261001"]
# python = ">=3.12"
# outcome = "segfault"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# # These lack get_from_buffer, and the later jaxlib does not export the C API.
# builds = ["iree-compiler<=20230815.614", "circt<=1.56.1", "pycde<=0.3.0", "jaxlib<=0.4.13", "jaxlib>=0.6.0"]
# outcome = "error"
# match = "AttributeError"
# unrelated = true
# ///
import array
import ctypes
import os
from importlib import import_module
from importlib.util import find_spec

VENDORS = ["iree.compiler", "torch_mlir", "pycde.circt", "circt", "jaxlib.mlir"]
installed = (package for package in VENDORS if find_spec(package.partition(".")[0]))
BINDINGS = os.environ.get("MLIR_BINDINGS") or next(installed, "mlir")
ir = import_module(f"{BINDINGS}.ir")
destroy = ctypes.CDLL(import_module(f"{BINDINGS}._mlir_libs._mlir").__file__).mlirContextDestroy

context = ir.Context()
with context, ir.Location.unknown():
    tensor = ir.RankedTensorType.get([3], ir.F32Type.get())
    ir.DenseResourceElementsAttr.get_from_buffer(memoryview(array.array("f", [0.5, 1.5, 2.5])), "weights", tensor)

# Reach the C API as a C++ owner of the context would.
api = ctypes.pythonapi
api.PyCapsule_GetName.restype = ctypes.c_char_p
api.PyCapsule_GetPointer.restype = ctypes.c_void_p
capsule = ctypes.py_object(context._CAPIPtr)
pointer = ctypes.c_void_p(api.PyCapsule_GetPointer(capsule, api.PyCapsule_GetName(capsule)))

destroy(pointer)  # ctypes releases the GIL around the call
os._exit(0)  # before the Python object destroys the context again
