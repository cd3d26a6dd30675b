// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=last_steps_first \
// RUN:   --input="2x4x3xi32=10 11 12 20 21 22 30 31 32 40 41 42 50 51 52 60 61 62 70 71 72 80 81 82" \
// RUN:   --expected_output="2x2x3xi32=40 41 42 30 31 32 80 81 82 70 71 72"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values from stablehlo.reverse after a slice"
// summary = "Reversing the middle dimension of a slice on the CPU, as a flip does, which gives elements from outside the slice."
// report = "https://github.com/iree-org/iree/issues/23637"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.3.0,<=3.10.0"
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These lack the flag, or cannot parse the slice.
// builds = "iree-compiler<=20230524.529"
// outcome = "error"
// unrelated = true
// ///
func.func @last_steps_first(%history: tensor<2x4x3xi32>) -> tensor<2x2x3xi32> {
  %recent = stablehlo.slice %history [0:2, 2:4, 0:3] : (tensor<2x4x3xi32>) -> tensor<2x2x3xi32>
  %backwards = stablehlo.reverse %recent, dims = [1] : tensor<2x2x3xi32>
  return %backwards : tensor<2x2x3xi32>
}
