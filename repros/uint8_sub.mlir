// RUN: torch-mlir-opt --convert-torch-to-linalg %s | FileCheck %s
// /// script
// [tool.repro-matrix]
// bug = "Wrong values when add or sub widens a uint8 tensor"
// summary = "Subtracts floats from uint8 pixels, which are converted as if signed, so that 200 becomes -56."
// links = "https://github.com/llvm/torch-mlir/pull/4601"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.12.0"]
// outcome = "error"
// match = "Couldn't match .*uitofp"
// ///
// CHECK: arith.uitofp
func.func @center(%pixels: !torch.vtensor<[3],ui8>, %mean: !torch.vtensor<[3],f32>) -> !torch.vtensor<[3],f32> {
  %alpha = torch.constant.int 1
  %centered = torch.aten.sub.Tensor %pixels, %mean, %alpha : !torch.vtensor<[3],ui8>, !torch.vtensor<[3],f32>, !torch.int -> !torch.vtensor<[3],f32>
  return %centered : !torch.vtensor<[3],f32>
}
