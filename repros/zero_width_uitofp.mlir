// RUN: mlir-opt --canonicalize --verify-diagnostics %s
// /// script
// [tool.repro-matrix]
// bug = "Segfault when --canonicalize folds arith.uitofp of an i0"
// summary = "Converting a constant integer of zero bits to a float."
// note = "The fix is a diagnostic: arith no longer accepts i0."
// report = "https://github.com/llvm/llvm-project/issues/180463"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.10.0", "mlir<=21.1.8"]
// outcome = "segfault"
// ///
func.func @weigh_nothing() -> f32 {
  %nothing = arith.constant 0 : i0
  // expected-error @below {{but got 'i0'}}
  %weight = arith.uitofp %nothing : i0 to f32
  return %weight : f32
}
