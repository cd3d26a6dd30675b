// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=countdown \
// RUN:   --input="5xi32=1 2 3 4 5" --expected_output="5xi32=5 4 3 2 1"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: tensor.extract_slice ignores a negative stride"
// summary = "Reversing a whole tensor on the CPU with a stride of -1, which gives it back unchanged."
// note = "The report is a proposed fix, which describes the bug."
// report = "https://github.com/iree-org/iree/pull/24085"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20230404.479", "iree-base-compiler"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-compiler<=20230228.444"
// outcome = "error"
// match = "Unknown command line argument"
// unrelated = true
// ///
func.func @countdown(%steps: tensor<5xi32>) -> tensor<5xi32> {
  %reversed = tensor.extract_slice %steps[4] [5] [-1] : tensor<5xi32> to tensor<5xi32>
  return %reversed : tensor<5xi32>
}
