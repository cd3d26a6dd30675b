// RUN: mlir-opt --canonicalize %s
// /// script
// [tool.repro-matrix]
// bug = "Canonicalize hangs on a cycle of empty blocks"
// summary = "Canonicalizing two blocks that do nothing but cf.br to each other."
// report = "https://github.com/llvm/llvm-project/issues/159743"
// fix = "https://github.com/llvm/llvm-project/pull/160783"
// timeout = 3
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.7.1", "mlir<=21.1.8"]
// outcome = "hang"
// ///
func.func @idle() {
  cf.br ^ping
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}
