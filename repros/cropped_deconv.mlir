// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=upsample \
// RUN:   --input="1x1x3xf32=1 2 3" --input="1x1x1xf32=1" --expected_output="1x1x3xf32=0 2 0"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values from a transposed convolution whose padding crops its input"
// summary = "A strided transposed convolution with more padding than its kernel reaches over."
// fix = "https://github.com/llvm/torch-mlir/pull/4369"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.4.0,<=3.8.0"
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile it.
// builds = ["iree-compiler", "iree-base-compiler<=3.3.0"]
// outcome = "error"
// unrelated = true
// ///
// A stride of 2 gives 1 0 2 0 3, and the padding takes one from each end.
func.func @upsample(%signal: !torch.vtensor<[1,1,3],f32>, %kernel: !torch.vtensor<[1,1,1],f32>) -> !torch.vtensor<[1,1,3],f32> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %wide = torch.operator "onnx.ConvTranspose"(%signal, %kernel) {torch.onnx.strides = [2 : si64], torch.onnx.pads = [1 : si64, 1 : si64]} : (!torch.vtensor<[1,1,3],f32>, !torch.vtensor<[1,1,1],f32>) -> !torch.vtensor<[1,1,3],f32>
  return %wide : !torch.vtensor<[1,1,3],f32>
}
