// RUN: iree-compile --iree-hal-target-backends=llvm-cpu %s -o /dev/null
// /// script
// [tool.repro-matrix]
// bug = "Segfault on a dense_resource constant with one element"
// summary = "Returning a one-element resource constant, which ConvertSplatConstantsIntoSplats takes for a splat attribute."
// fix = "https://github.com/iree-org/iree/pull/24683"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20220902.254", "iree-base-compiler<=3.11.0"]
// outcome = "segfault"
//
// [[tool.repro-matrix.expect]]
// # These cannot parse a resource.
// builds = "iree-compiler<=20220811.232"
// outcome = "error"
// match = "error: expected"
// unrelated = true
// ///
func.func @default_gain() -> tensor<1xf32> {
  %gain = arith.constant dense_resource<gain> : tensor<1xf32>
  return %gain : tensor<1xf32>
}
{-#
  dialect_resources: { builtin: { gain: "0x040000000000803F" } }
#-}
