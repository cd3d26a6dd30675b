// RUN: iree-compile --iree-hal-target-backends=vmvx %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=behind --input=1xf32=10 --expected_output=1xf32=-2
// /// script
// [tool.repro-matrix]
// bug = "Wrong sign for x - (x + c) on the VMVX backend"
// summary = "Subtracting a sum from one of its terms, which the folder of vm.sub turns into the other term, without its minus."
// report = "https://github.com/iree-org/iree/issues/20803"
// fix = "https://github.com/iree-org/iree/pull/20808"
// needs = "iree"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20230209.425", "iree-base-compiler<=3.4.0"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # Their runtime has other flags.
// builds = "iree-compiler<=20220930.282"
// outcome = "error"
// unrelated = true
// ///
func.func @behind(%position: tensor<1xf32>) -> tensor<1xf32> {
  %stride = arith.constant dense<2.0> : tensor<1xf32>
  %ahead = arith.addf %position, %stride : tensor<1xf32>
  %lag = arith.subf %position, %ahead : tensor<1xf32>
  return %lag : tensor<1xf32>
}
