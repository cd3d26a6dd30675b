# /// script
# dependencies = ["onnx"]
#
# [tool.repro-matrix]
# bug = "The ONNX importer wires an omitted input to another node's unnamed output"
# summary = "Importing an ONNX Clip without a minimum after a Dropout without a mask."
# report = "https://github.com/llvm/torch-mlir/issues/4550"
# fix = "https://github.com/llvm/torch-mlir/pull/4551"
# needs = "fx-importer"
# good-if = "minimum is .*torch.constant.none"
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-compiler>=20240410.859", "iree-base-compiler<=3.11.0"]
#
# [[tool.repro-matrix.expect]]
# # These lack the importer, or refuse an empty name.
# builds = "iree-compiler<=20240226.813"
# outcome = "error"
# match = "ModuleNotFoundError|OnnxImportError"
# unrelated = true
# ///
from importlib import import_module
from importlib.util import find_spec

from onnx import TensorProto, helper

BINDINGS = "torch_mlir" if find_spec("torch_mlir") else "iree.compiler"
ir = import_module(f"{BINDINGS}.ir")
importer = import_module(f"{BINDINGS}.extras.onnx_importer")

# In ONNX an empty name leaves out an optional output (Dropout's mask) or input (Clip's minimum).
nodes = [helper.make_node("Dropout", ["x"], ["kept", ""]), helper.make_node("Clip", ["kept", "", "ceiling"], ["y"])]
x, kept, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [3]) for name in ("x", "kept", "y"))
ceiling = helper.make_tensor_value_info("ceiling", TensorProto.FLOAT, [])
graph = helper.make_graph(nodes, "capped", [x, ceiling], [y], value_info=[kept])
model = importer.ModelInfo(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]))

context = ir.Context()
if BINDINGS == "torch_mlir":
    import_module("torch_mlir.dialects.torch").register_dialect(context)
module = model.create_module(context=context)
importer.NodeImporter.define_function(model.main_graph, module.operation).import_all()
clip = module.body.operations[0].regions[0].blocks[0].operations[2]
print("The minimum is", clip.operands[1].owner)
