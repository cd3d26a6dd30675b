// RUN: torch-mlir-opt --convert-torch-to-linalg %s
// /// script
// [tool.repro-matrix]
// bug = "Wrong values when add or sub widens a uint8 tensor"
// summary = "Subtracting floats from uint8 pixels, which are converted as if signed, so that 200 becomes -56."
// note = "torch-mlir runs no code, so uint8_sub_ir looks for the right operation in the lowered IR."
// fix = "https://github.com/llvm/torch-mlir/pull/4601"
// good-if = 'arith.uitofp'
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.12.0"]
// ///
func.func @center(%pixels: !torch.vtensor<[3],ui8>, %mean: !torch.vtensor<[3],f32>) -> !torch.vtensor<[3],f32> {
  %alpha = torch.constant.int 1
  %centered = torch.aten.sub.Tensor %pixels, %mean, %alpha : !torch.vtensor<[3],ui8>, !torch.vtensor<[3],f32>, !torch.int -> !torch.vtensor<[3],f32>
  return %centered : !torch.vtensor<[3],f32>
}
