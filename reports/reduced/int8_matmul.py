from importlib import import_module
ir = import_module("iree.compiler.ir")
passmanager = import_module("iree.compiler.passmanager")
SOURCE = """func.func @project(%arg0: !torch.vtensor<[1,1],si8>, %arg1: !torch.vtensor<[1,1],si8>) -> !torch.vtensor<[1,1],si8> {
  %0 = torch.aten.mm %arg0, %arg1 : !torch.vtensor<[1,1],si8>, !torch.vtensor<[1,1],si8> -> !torch.vtensor<[1,1],si8>
  return %0 : !torch.vtensor<[1,1],si8>
}
"""
with ir.Context() as context:
    lowering = passmanager.PassManager.parse("builtin.module(func.func(convert-torch-to-linalg))")
    lowering.run(ir.Module.parse(SOURCE).operation)
