// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o /dev/null
// /// script
// [tool.repro-matrix]
// bug = "The compiler divides by zero on aten.view of an empty tensor"
// summary = "Viewing a 0x2 tensor as 2x0, as ONNX's Reshape does with allowzero."
// links = "https://github.com/iree-org/iree/issues/24378"
// note = "No report of its own was found. The nearest is IREE's issue for the ONNX tests that it expects to fail."
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240621.931", "iree-base-compiler"]
// outcome = "fatal"
// match = "SIGFPE"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240410.859"
// outcome = "error"
// unrelated = true
// ///
func.func @regroup(%nothing: !torch.vtensor<[0,2],f32>) -> !torch.vtensor<[2,0],f32> {
  %zero = torch.constant.int 0
  %two = torch.constant.int 2
  %sizes = torch.prim.ListConstruct %two, %zero : (!torch.int, !torch.int) -> !torch.list<int>
  %regrouped = torch.aten.view %nothing, %sizes : !torch.vtensor<[0,2],f32>, !torch.list<int> -> !torch.vtensor<[2,0],f32>
  return %regrouped : !torch.vtensor<[2,0],f32>
}
