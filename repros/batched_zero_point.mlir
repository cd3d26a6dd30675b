// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=project \
// RUN:   --input="2x1x2xi8=3 4 3 4" --input="2x2x1xi8=5 6 5 6" --input="1xf32=1" --input="1xi8=2" \
// RUN:   --expected_output="2x1x1xi8=13 13"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: a batched QLinearMatMul ignores its operands' zero points"
// summary = "A quantized product of two batches of matrices."
// links = ["https://github.com/iree-org/iree/issues/24378", "https://github.com/iree-org/iree/issues/24583"]
// note = """No report of its own was found. The nearest are IREE's list of failing ONNX tests, which has those \
// of this operator, and a report of the same symptom in MatMulInteger."""
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240410.859", "iree-base-compiler"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240226.813"
// outcome = "error"
// unrelated = true
// ///
// With a zero point of 2 throughout: (3 - 2) * (5 - 2) + (4 - 2) * (6 - 2) + 2.
func.func @project(%a: !torch.vtensor<[2,1,2],si8>, %b: !torch.vtensor<[2,2,1],si8>, %scale: !torch.vtensor<[1],f32>, %zero: !torch.vtensor<[1],si8>) -> !torch.vtensor<[2,1,1],si8> attributes {torch.onnx_meta.opset_version = 21 : si64} {
  %product = torch.operator "onnx.QLinearMatMul"(%a, %scale, %zero, %b, %scale, %zero, %scale, %zero) : (!torch.vtensor<[2,1,2],si8>, !torch.vtensor<[1],f32>, !torch.vtensor<[1],si8>, !torch.vtensor<[2,2,1],si8>, !torch.vtensor<[1],f32>, !torch.vtensor<[1],si8>, !torch.vtensor<[1],f32>, !torch.vtensor<[1],si8>) -> !torch.vtensor<[2,1,1],si8>
  return %product : !torch.vtensor<[2,1,1],si8>
}
