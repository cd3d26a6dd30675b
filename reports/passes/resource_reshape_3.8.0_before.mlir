func.func @scale_rows(%arg0: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %cst = stablehlo.constant dense_resource<scales> : tensor<2xf32>
  %0 = stablehlo.reshape %cst : (tensor<2xf32>) -> tensor<2x1xf32>
  %1 = stablehlo.multiply %arg0, %0 : tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}
{-#
  dialect_resources: {
    builtin: {
      scales: "0x040000000000004000008040"
    }
  }
#-}
