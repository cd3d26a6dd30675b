// RUN: torch-mlir-opt --convert-torch-to-linalg %s
// /// script
// [tool.repro-matrix]
// bug = "Wrong values from >> on a tensor of negative integers"
// summary = "Lowering aten.__rshift__.Scalar on signed integers, which must keep the sign but becomes a logical shift."
// note = "torch-mlir runs no code, so signed_shift_ir looks for the right operation in the lowered IR."
// fix = "https://github.com/llvm/torch-mlir/pull/4676"
// good-if = 'arith.shrsi'
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.12.0"]
// ///
func.func @eighth(%x: !torch.vtensor<[5],si32>) -> !torch.vtensor<[5],si32> {
  %bits = torch.constant.int 3
  %y = torch.aten.__rshift__.Scalar %x, %bits : !torch.vtensor<[5],si32>, !torch.int -> !torch.vtensor<[5],si32>
  return %y : !torch.vtensor<[5],si32>
}
