// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=shrink \
// RUN:   --input="1x1x2x2xf32=1 2 3 4" --expected_output="1x1x1x1xf32=1"
// /// script
// [tool.repro-matrix]
// bug = "MaxPool in ceil mode fails to compile when its last window would start outside"
// summary = "A stride of 2 and a kernel of 1 on an even size, for which the lowering counts one window too many."
// report = "https://github.com/iree-org/iree/issues/17777"
// fix = "https://github.com/llvm/torch-mlir/pull/3890"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240724.964", "iree-base-compiler<=3.1.0"]
// outcome = "error"
// match = "cast incompatible"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240129.785"
// outcome = "error"
// unrelated = true
// ///
// A second window would start beyond the image, so there is none, even in ceil mode.
func.func @shrink(%image: !torch.vtensor<[1,1,2,2],f32>) -> !torch.vtensor<[1,1,1,1],f32> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %small = torch.operator "onnx.MaxPool"(%image) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.strides = [2 : si64, 2 : si64], torch.onnx.ceil_mode = 1 : si64} : (!torch.vtensor<[1,1,2,2],f32>) -> !torch.vtensor<[1,1,1,1],f32>
  return %small : !torch.vtensor<[1,1,1,1],f32>
}
