# /// script
# [tool.repro-matrix]
# bug = "iree-import-onnx fails on every model with an AttributeError"
# summary = "Importing any ONNX model with the command, which hands the importer a module where it wants an operation."
# report = "https://github.com/iree-org/iree/issues/16581"
# needs = "iree"
#
# [[tool.repro-matrix.expect]]
# builds = "iree-compiler==20240226.813"
# outcome = "error"
# match = "has no attribute 'regions'"
# ///
set -e
python - <<'MODEL'
import onnx.parser

text = '<ir_version: 8, opset_import: ["" : 17]> negate (float[2] x) => (float[2] y) { y = Neg(x) }'
onnx.save(onnx.parser.parse_model(text), "negate.onnx")
MODEL
iree-import-onnx negate.onnx -o negate.mlir
