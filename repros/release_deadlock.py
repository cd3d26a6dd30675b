# /// script
# [tool.repro-matrix]
# bug = "Deadlock when the GIL's holder waits for a thread that releases a lent buffer"
# summary = "Holding the GIL while waiting for a native thread that destroys a context with a lent buffer."
# cause = "https://github.com/llvm/llvm-project/pull/124832"
# needs = "mlir-bindings"
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-base-compiler>=3.3.0,<3.11.0", "circt>=1.105.1.dev19", "pycde>=0.7.3", "jaxlib>=0.5.1,<=0.5.3"]
# outcome = "hang"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-base-compiler>=3.11.0", "torch-mlir>=20261001"]
# python = "<3.12"
# outcome = "hang"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# # These crash first, as they do in release_without_gil.
# builds = [
#   "iree-compiler>=20231004.665",
#   "iree-base-compiler<=3.2.0",
#   "circt>=1.57.0,<=1.105.1.dev7",
#   "pycde>=0.4.0,<=0.6.1",
#   "jaxlib>=0.4.18,<=0.5.0",
#   "mlir>=19.1.0,<=19.1.7",
#   "iree-base-compiler>=3.11.0",
#   "torch-mlir>=20261001",
# ]
# python = ">=3.12"
# outcome = "segfault"
# unrelated = true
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

libc = ctypes.PyDLL(None)  # its calls keep the GIL, like a C++ extension that joins a worker
thread = ctypes.c_ulong()
libc.pthread_create(ctypes.byref(thread), None, destroy, pointer)
libc.pthread_join(thread, None)
os._exit(0)  # before the Python object destroys the context again
