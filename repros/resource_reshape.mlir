// RUN: iree-compile --iree-input-type=stablehlo --iree-hal-target-backends=llvm-cpu %s -o /dev/null
// /// script
// [tool.repro-matrix]
// bug = "Trap on reshaping a dense_resource constant"
// summary = "Reshaping a StableHLO constant whose data is a resource."
// report = "https://github.com/iree-org/iree/issues/22230"
// fix = "https://github.com/iree-org/iree/pull/22365"
// timeout = 10
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20231004.665", "iree-base-compiler<=3.8.0"]
// outcome = "fatal"
// match = "ElementsAttr does not provide iteration facilities"
//
// [[tool.repro-matrix.expect]]
// # These flood their output and never end.
// builds = "iree-compiler>=20230524.529,<=20230815.614"
// outcome = "hang"
// unrelated = true
//
// [[tool.repro-matrix.expect]]
// builds = "iree-compiler<=20230419.494"
// outcome = "error"
// match = "input-type"
// unrelated = true
// ///
func.func @scale_rows(%rows: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %scales = stablehlo.constant dense_resource<scales> : tensor<2xf32>
  %upright = stablehlo.reshape %scales : (tensor<2xf32>) -> tensor<2x1xf32>
  %scaled = stablehlo.multiply %rows, %upright : tensor<2x1xf32>
  return %scaled : tensor<2x1xf32>
}
{-#
  dialect_resources: { builtin: { scales: "0x040000000000004000008040" } }
#-}
