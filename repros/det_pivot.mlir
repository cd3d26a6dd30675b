// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=area \
// RUN:   --input="2x2xf32=0 2 3 1" | FileCheck %s
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: the determinant is NaN when a pivot is zero"
// summary = "The determinant of a regular matrix with a zero in its corner. The lowering never swaps rows."
// report = "https://github.com/iree-org/iree/issues/24397"
// note = "FileCheck judges, since the --expected_output of older releases lets a NaN match anything."
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler"]
// outcome = "error"
// match = "Couldn't match"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240724.964"
// outcome = ["error", "segfault"]
// unrelated = true
// ///
// CHECK: f32=-6
func.func @area(%sides: !torch.vtensor<[2,2],f32>) -> !torch.vtensor<[],f32> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %area = torch.operator "onnx.Det"(%sides) : (!torch.vtensor<[2,2],f32>) -> !torch.vtensor<[],f32>
  return %area : !torch.vtensor<[],f32>
}
