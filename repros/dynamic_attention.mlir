// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// /// script
// [tool.repro-matrix]
// bug = "SIGFPE compiling attention with dynamic shapes for the CPU"
// summary = "Compiling iree_linalg_ext.attention whose dimensions are all dynamic: the choice of tile sizes divides by zero."
// report = "https://github.com/iree-org/iree/issues/23277"
// fix = "https://github.com/iree-org/iree/pull/23281"
// needs = "iree"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.3.0,<=3.10.0"
// outcome = "fatal"
// match = "SIGFPE"
//
// [[tool.repro-matrix.expect]]
// # Older builds cannot compile it for another reason, and 3.13.0 changed the operation's syntax.
// builds = ["iree-compiler", "iree-base-compiler<=3.2.0", "iree-base-compiler>=3.13.0"]
// outcome = "error"
// unrelated = true
// ///
!rows = tensor<?x?x?xf32>
func.func @self_attention(%tokens: !rows, %scale: f32, %out: !rows) -> !rows {
  %mixed = iree_linalg_ext.attention {indexing_maps = [
      affine_map<(head, i, depth, j, width) -> (head, i, depth)>,
      affine_map<(head, i, depth, j, width) -> (head, j, depth)>,
      affine_map<(head, i, depth, j, width) -> (head, j, width)>,
      affine_map<(head, i, depth, j, width) -> ()>,
      affine_map<(head, i, depth, j, width) -> (head, i, width)>]}
      ins(%tokens, %tokens, %tokens, %scale : !rows, !rows, !rows, f32) outs(%out : !rows) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> !rows
  return %mixed : !rows
}
