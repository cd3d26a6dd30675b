// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=keep \
// RUN:   --input="1x3x4xf32=0 0 10 10 20 20 21 21 20 20 21 21.1" --input="1x1x3xf32=0.1 0.9 0.8" \
// RUN:   --input="1xi64=2" --input="1xf32=0.5" --expected_output="2x3xi64=0 0 1 0 0 0"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: NonMaxSuppression takes another box's area when scores are not sorted"
// summary = """Boxes of different sizes that are not in order of score. The area is looked up by rank, and not by \
// index."""
// fix = "https://github.com/llvm/torch-mlir/pull/4696"
// note = "The fix of flipped_box mends this too, and describes it as a second bug."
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
// The two best boxes are nearly the same. The large one comes first, and scores least.
func.func @keep(%boxes: !torch.vtensor<[1,3,4],f32>, %scores: !torch.vtensor<[1,1,3],f32>, %most: !torch.vtensor<[1],si64>, %overlap: !torch.vtensor<[1],f32>) -> !torch.vtensor<[?,3],si64> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %kept = torch.operator "onnx.NonMaxSuppression"(%boxes, %scores, %most, %overlap) : (!torch.vtensor<[1,3,4],f32>, !torch.vtensor<[1,1,3],f32>, !torch.vtensor<[1],si64>, !torch.vtensor<[1],f32>) -> !torch.vtensor<[?,3],si64>
  return %kept : !torch.vtensor<[?,3],si64>
}
