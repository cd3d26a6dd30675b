// RUN: mlir-opt --canonicalize %s
// /// script
// [tool.repro-matrix]
// bug = "Canonicalize hangs on a loop behind a constant false branch"
// summary = "Canonicalizing a counting loop that is never entered, whose blocks merge into an arith.addi of its own result."
// fix = "https://github.com/llvm/llvm-project/pull/221037"
// timeout = 3
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.13.0", "torch-mlir<=20261001", "mlir<=21.1.8"]
// outcome = "hang"
// ///
func.func @countdown() {
  %never = arith.constant false
  %zero = arith.constant 0 : i8
  %start = arith.constant 9 : i8
  %down = arith.constant -3 : i8
  cf.cond_br %never, ^test(%start : i8), ^done
^test(%left: i8):
  %more = arith.cmpi sgt, %left, %zero : i8
  cf.cond_br %more, ^step, ^done
^step:
  %fewer = arith.addi %left, %down : i8
  cf.br ^test(%fewer : i8)
^done:
  return
}
