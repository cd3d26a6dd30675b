// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=cubes_then_squares \
// RUN:   --input="3xi32=2 3 4" --expected_output="6xi32=8 27 64 4 9 16"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: the two halves of a concatenation are swapped"
// summary = "Concatenating two results of one dispatch in the opposite order to that in which they are computed."
// report = "https://github.com/iree-org/iree/issues/20819"
// fix = "https://github.com/iree-org/iree/pull/21026"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.4.0"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # The fix for this error brought the swap.
// builds = "iree-compiler>=20240621.931,<=20240724.964"
// outcome = "error"
// match = "does not dominate this use"
// unrelated = true
//
// [[tool.repro-matrix.expect]]
// # These lack the flag, or cannot lower StableHLO.
// builds = "iree-compiler<=20230524.529"
// outcome = "error"
// unrelated = true
// ///
func.func @cubes_then_squares(%sides: tensor<3xi32>) -> tensor<6xi32> {
  %squares = stablehlo.multiply %sides, %sides : tensor<3xi32>
  %cubes = stablehlo.multiply %squares, %sides : tensor<3xi32>
  %both = stablehlo.concatenate %cubes, %squares, dim = 0 : (tensor<3xi32>, tensor<3xi32>) -> tensor<6xi32>
  return %both : tensor<6xi32>
}
