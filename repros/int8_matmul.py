# /// script
# [tool.repro-matrix]
# bug = "Segfault on lowering an int8 matmul to linalg"
# summary = "Running convert-torch-to-linalg on aten.mm with an int8 result. A diagnostic would be fine."
# report = "https://github.com/llvm/torch-mlir/issues/4725"
# needs = "fx-importer"
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-compiler>=20240724.964", "iree-base-compiler", "torch-mlir"]
# outcome = "segfault"
# phase = "body"
#
# [[tool.repro-matrix.expect]]
# # These lack the torch dialect.
# builds = "iree-compiler<=20230815.614"
# outcome = "error"
# match = "Unable to parse"
# unrelated = true
# ///
from importlib import import_module
from importlib.util import find_spec

BINDINGS = "torch_mlir" if find_spec("torch_mlir") else "iree.compiler"
ir = import_module(f"{BINDINGS}.ir")
passmanager = import_module(f"{BINDINGS}.passmanager")

SOURCE = """
!row = !torch.vtensor<[1,3],si8>
!square = !torch.vtensor<[3,3],si8>
func.func @project(%x: !row, %weights: !square) -> !row {
  %y = torch.aten.mm %x, %weights : !row, !square -> !row
  return %y : !row
}
"""

with ir.Context() as context:
    if BINDINGS == "torch_mlir":
        import_module("torch_mlir.dialects.torch").register_dialect(context)
    module = ir.Module.parse(SOURCE)
    lowering = passmanager.PassManager.parse("builtin.module(func.func(convert-torch-to-linalg))")
    try:
        lowering.run(module.operation)
    except ir.MLIRError as refusal:
        print(refusal)
