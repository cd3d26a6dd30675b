// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=smooth \
// RUN:   --input="1x1x3x3xf32=6" --expected_output="1x1x3x3xf32=6"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values from an average pool with dilation and padding"
// summary = "Averaging without counting the padding. The divisor leaves out the dilation."
// fix = "https://github.com/llvm/torch-mlir/pull/4671"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240724.964", "iree-base-compiler<=3.12.0"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240621.931"
// outcome = "error"
// unrelated = true
// ///
// Padding is not counted, so every average of sixes is six.
func.func @smooth(%image: !torch.vtensor<[1,1,3,3],f32>) -> !torch.vtensor<[1,1,3,3],f32> attributes {torch.onnx_meta.opset_version = 19 : si64} {
  %smooth = torch.operator "onnx.AveragePool"(%image) {torch.onnx.kernel_shape = [2 : si64, 2 : si64], torch.onnx.dilations = [2 : si64, 2 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,1,3,3],f32>) -> !torch.vtensor<[1,1,3,3],f32>
  return %smooth : !torch.vtensor<[1,1,3,3],f32>
}
