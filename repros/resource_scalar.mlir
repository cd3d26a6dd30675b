// RUN: torch-mlir-opt --canonicalize %s
// /// script
// [tool.repro-matrix]
// bug = "A dense_resource scalar folds to the wrong integer in aten.Int.Tensor"
// summary = "Canonicalizing aten.Int.Tensor of a literal 7 whose data is a resource."
// fix = "https://github.com/llvm/torch-mlir/pull/4463"
// note = "The fix describes a crash at a bad cast. Wheels without assertions go on past it, with a wrong value."
// good-if = 'torch.constant.int 7\b'
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.10.0"]
// ///
func.func @length() -> !torch.int {
  %stored = torch.vtensor.literal(dense_resource<length> : tensor<si64>) : !torch.vtensor<[],si64>
  %length = torch.aten.Int.Tensor %stored : !torch.vtensor<[],si64> -> !torch.int
  return %length : !torch.int
}
{-#
  dialect_resources: { builtin: { length: "0x080000000700000000000000" } }
#-}
