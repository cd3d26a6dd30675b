// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=any_set \
// RUN:   --input="2x2xf32=1 0 0 0" --expected_output="2xf32=1 0"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: the maximum of booleans is false where one is true"
// summary = "Reducing booleans with ONNX's ReduceMax, which compares them as signed, so that true is -1."
// fix = "https://github.com/llvm/torch-mlir/pull/4701"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240226.813", "iree-base-compiler<=3.12.0"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240129.785"
// outcome = "error"
// unrelated = true
// ///
func.func @any_set(%values: !torch.vtensor<[2,2],f32>) -> !torch.vtensor<[2],f32> attributes {torch.onnx_meta.opset_version = 20 : si64} {
  %flags = torch.operator "onnx.Cast"(%values) {torch.onnx.to = 9 : si64} : (!torch.vtensor<[2,2],f32>) -> !torch.vtensor<[2,2],i1>
  %axes = torch.operator "onnx.Constant"() {torch.onnx.value = dense<1> : tensor<1xsi64>} : () -> !torch.vtensor<[1],si64>
  %any = torch.operator "onnx.ReduceMax"(%flags, %axes) {torch.onnx.keepdims = 0 : si64} : (!torch.vtensor<[2,2],i1>, !torch.vtensor<[1],si64>) -> !torch.vtensor<[2],i1>
  %shown = torch.operator "onnx.Cast"(%any) {torch.onnx.to = 1 : si64} : (!torch.vtensor<[2],i1>) -> !torch.vtensor<[2],f32>
  return %shown : !torch.vtensor<[2],f32>
}
