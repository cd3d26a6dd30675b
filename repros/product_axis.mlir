// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=volumes \
// RUN:   --input="2x3xf32=1 2 3 4 5 6" --expected_output="3xf32=4 10 18"
// /// script
// [tool.repro-matrix]
// bug = "ONNX's ReduceProd fails to compile with keepdims=0"
// summary = "A product over the first axis, whose result is reshaped to the wrong rank."
// report = "https://github.com/iree-org/iree/issues/24181"
// fix = "https://github.com/llvm/torch-mlir/pull/4540"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240621.931", "iree-base-compiler<=3.11.0"]
// outcome = "error"
// match = "length of shape operand differs"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240410.859"
// outcome = "error"
// unrelated = true
// ///
func.func @volumes(%sides: !torch.vtensor<[2,3],f32>) -> !torch.vtensor<[3],f32> attributes {torch.onnx_meta.opset_version = 18 : si64} {
  %axes = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0> : tensor<1xsi64>} : () -> !torch.vtensor<[1],si64>
  %volumes = torch.operator "onnx.ReduceProd"(%sides, %axes) {torch.onnx.keepdims = 0 : si64} : (!torch.vtensor<[2,3],f32>, !torch.vtensor<[1],si64>) -> !torch.vtensor<[3],f32>
  return %volumes : !torch.vtensor<[3],f32>
}
