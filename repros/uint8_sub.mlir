// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=center \
// RUN:   --input="3xui8=10 100 200" --input="3xf32=1 2 3" --expected_output="3xf32=9 98 197"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values when add or sub widens a uint8 tensor"
// summary = "Subtracting floats from uint8 pixels, which are converted as if signed, so that 200 becomes -56."
// fix = "https://github.com/llvm/torch-mlir/pull/4601"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20231113.707", "iree-base-compiler<=3.12.0"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These lack the torch dialect, or cannot compile it.
// builds = "iree-compiler<=20231004.665"
// outcome = "error"
// unrelated = true
// ///
func.func @center(%pixels: !torch.vtensor<[3],ui8>, %mean: !torch.vtensor<[3],f32>) -> !torch.vtensor<[3],f32> {
  %alpha = torch.constant.int 1
  %centered = torch.aten.sub.Tensor %pixels, %mean, %alpha : !torch.vtensor<[3],ui8>, !torch.vtensor<[3],f32>, !torch.int -> !torch.vtensor<[3],f32>
  return %centered : !torch.vtensor<[3],f32>
}
