// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=pick \
// RUN:   --input="1x1x1x5xf32=10 20 30 40 50" --input="1x1x2x2xf32=-0.75 0 -0.25 0" \
// RUN:   --expected_output="1x1x1x2xf32=10 30"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: GridSample's nearest mode rounds a tie up, not to even"
// summary = "Sampling exactly between two pixels in nearest mode."
// links = "https://github.com/iree-org/iree/issues/24378"
// note = """No report of its own was found. The nearest is IREE's list of failing ONNX tests, which has three of \
// this mode."""
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240621.931", "iree-base-compiler"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240410.859"
// outcome = "error"
// unrelated = true
// ///
// The points fall at columns 0.5 and 1.5, which round to the even 0 and 2.
func.func @pick(%row: !torch.vtensor<[1,1,1,5],f32>, %points: !torch.vtensor<[1,1,2,2],f32>) -> !torch.vtensor<[1,1,1,2],f32> attributes {torch.onnx_meta.opset_version = 20 : si64} {
  %picked = torch.operator "onnx.GridSample"(%row, %points) {torch.onnx.mode = "nearest", torch.onnx.align_corners = 1 : si64} : (!torch.vtensor<[1,1,1,5],f32>, !torch.vtensor<[1,1,2,2],f32>) -> !torch.vtensor<[1,1,1,2],f32>
  return %picked : !torch.vtensor<[1,1,1,2],f32>
}
