// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=countdown \
// RUN:   --input="6xf32=0 1 2 3 4 5" --expected_output="2xf32=4 2"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values from aten.slice with a negative step"
// summary = "A backward slice that does not end at the tensor's edge, and so starts at the wrong element."
// fix = "https://github.com/llvm/torch-mlir/pull/4630"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20241104.1068", "iree-base-compiler<=3.12.0"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These lack the torch dialect, or cannot compile it.
// builds = "iree-compiler<=20231004.665"
// outcome = "error"
// unrelated = true
// ///
// In Python, values[4:0:-2].
func.func @countdown(%values: !torch.vtensor<[6],f32>) -> !torch.vtensor<[2],f32> {
  %zero = torch.constant.int 0
  %start = torch.constant.int 4
  %step = torch.constant.int -2
  %slice = torch.aten.slice.Tensor %values, %zero, %start, %zero, %step : !torch.vtensor<[6],f32>, !torch.int, !torch.int, !torch.int, !torch.int -> !torch.vtensor<[2],f32>
  return %slice : !torch.vtensor<[2],f32>
}
