// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=keep \
// RUN:   --input="1x3x4xf32=0 0 2 2 2 2 0 0 5 5 7 7" --input="1x1x3xf32=0.9 0.8 0.7" --input="1xi64=2" \
// RUN:   --input="1xf32=0.5" --expected_output="2x3xi64=0 0 0 0 0 2"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: NonMaxSuppression keeps a duplicate box whose corners are swapped"
// summary = "Two equal boxes, one given from its far corner, so that its sides come out negative."
// fix = "https://github.com/llvm/torch-mlir/pull/4696"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.2.0,<=3.7.1"
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.10.0,<=3.12.0"
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation, or in 3.1.0 keep no box at all.
// builds = ["iree-compiler", "iree-base-compiler<=3.1.0", "iree-base-compiler>=3.8.0,<=3.9.0"]
// outcome = "error"
// unrelated = true
// ///
// The second box is the first, given by its other two corners.
func.func @keep(%boxes: !torch.vtensor<[1,3,4],f32>, %scores: !torch.vtensor<[1,1,3],f32>, %most: !torch.vtensor<[1],si64>, %overlap: !torch.vtensor<[1],f32>) -> !torch.vtensor<[?,3],si64> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %kept = torch.operator "onnx.NonMaxSuppression"(%boxes, %scores, %most, %overlap) : (!torch.vtensor<[1,3,4],f32>, !torch.vtensor<[1,1,3],f32>, !torch.vtensor<[1],si64>, !torch.vtensor<[1],f32>) -> !torch.vtensor<[?,3],si64>
  return %kept : !torch.vtensor<[?,3],si64>
}
