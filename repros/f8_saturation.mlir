// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=shrink \
// RUN:   --input="2xf32=2 1000" --input="1xf8E4M3FN=0" | FileCheck %s
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: ONNX's CastLike to an 8-bit float does not saturate"
// summary = "Casting 1000 to f8E4M3FN, which gives NaN."
// links = "https://github.com/iree-org/iree/issues/24378"
// note = "No report of its own was found. The nearest is IREE's issue for the ONNX tests that it expects to fail."
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.11.0"
// outcome = "error"
// match = "Couldn't match"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the cast.
// builds = ["iree-compiler", "iree-base-compiler<=3.10.0"]
// outcome = "error"
// unrelated = true
// ///
// CHECK: =2 448
// ONNX saturates by default, so 1000 becomes 448, the largest value of the type.
func.func @shrink(%values: !torch.vtensor<[2],f32>, %like: !torch.vtensor<[1],f8E4M3FN>) -> !torch.vtensor<[2],f8E4M3FN> attributes {torch.onnx_meta.opset_version = 19 : si64} {
  %small = torch.operator "onnx.CastLike"(%values, %like) : (!torch.vtensor<[2],f32>, !torch.vtensor<[1],f8E4M3FN>) -> !torch.vtensor<[2],f8E4M3FN>
  return %small : !torch.vtensor<[2],f8E4M3FN>
}
