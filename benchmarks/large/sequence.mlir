// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=main --expected_f32_threshold=0.001 \
// RUN:   --input="2x12x3xf32=0.001 0.149 -0.137 -0.445 -0.227 -0.496 0.03 0.67 -0.246 -0.31 0.245 0.178 0.053 -0.465 -0.015 0.348 -0.672 -0.229 -0.951 -0.645 -0.921 -0.118 -0.634 0.136 0.078 -0.093 -1.258 -0.269 -0.024 0.057 -0.765 -0.239 -0.489 -0.404 0.53 -0.404 -0.016 0.442 -0.292 -0.056 0.055 0.032 -0.613 0.038 0.679 -0.774 0.43 0.06 -0.321 1 0.381 -0.6 0.037 0.288 -0.094 0.341 -0.033 0.334 0.719 -0.338 0.102 -0.232 0.064 -0.594 -0.29 -0.098 0.449 0.573 -0.662 -0.397 0.323 -0.996" \
// RUN:   --expected_output="2x3xf32=3.945018 3.926857 3.950561 3.641768 3.423247 3.914987"
module @jit_model {
func.func private @backwards(%a: tensor<2x12x3xf32>) -> tensor<2x3x3xf32> {
  %0 = stablehlo.slice %a [0:2, 3:6, 0:3] : (tensor<2x12x3xf32>) -> tensor<2x3x3xf32> loc(#loc1)
  %1 = stablehlo.reverse %0, dims = [1] : tensor<2x3x3xf32> loc(#loc2)
  return %1 : tensor<2x3x3xf32>
}
func.func public @main(%x: tensor<2x12x3xf32>) -> tensor<2x3xf32> {
  %w1 = stablehlo.constant dense<[[-0.232, -0.049, 0.629], [0.345, -0.164, -0.184], [-0.125, 0.762, -0.214]]> : tensor<3x3xf32>
  %b = stablehlo.constant dense<[-0.152, 0.176, -0.06]> : tensor<3xf32>
  %w2 = stablehlo.constant dense<[[-0.099, -0.557, -0.006, -0.222], [0.583, 0.327, -0.012, 0.334], [-0.17, 0.526, -0.003, 0.292]]> : tensor<3x4xf32>
  %0 = stablehlo.dot_general %x, %w1, contracting_dims = [2] x [0] : (tensor<2x12x3xf32>, tensor<3x3xf32>) -> tensor<2x12x3xf32>
  %1 = stablehlo.broadcast_in_dim %b, dims = [2] : (tensor<3xf32>) -> tensor<2x12x3xf32>
  %2 = stablehlo.add %0, %1 : tensor<2x12x3xf32>
  %3 = stablehlo.tanh %2 : tensor<2x12x3xf32>
  %4 = stablehlo.multiply %3, %3 : tensor<2x12x3xf32>
  %5 = stablehlo.add %4, %x : tensor<2x12x3xf32>
  %6 = func.call @backwards(%x) : (tensor<2x12x3xf32>) -> tensor<2x3x3xf32>
  %s = stablehlo.slice %5 [0:2, 0:3, 0:3] : (tensor<2x12x3xf32>) -> tensor<2x3x3xf32>
  %m = stablehlo.dot_general %6, %s, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  %7 = stablehlo.dot_general %m, %w2, contracting_dims = [2] x [0] : (tensor<2x3x3xf32>, tensor<3x4xf32>) -> tensor<2x3x4xf32>
  %zeros = stablehlo.constant dense<0.0> : tensor<2x3x4xf32>
  %8 = stablehlo.maximum %7, %zeros : tensor<2x3x4xf32>
  %9 = stablehlo.negate %8 : tensor<2x3x4xf32>
  %10 = stablehlo.exponential %9 : tensor<2x3x4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %11 = stablehlo.reduce(%10 init: %zero) applies stablehlo.add across dimensions = [2] : (tensor<2x3x4xf32>, tensor<f32>) -> tensor<2x3xf32>
  return %11 : tensor<2x3xf32>
}
}
#loc0 = loc("model.py":31:8)
#loc1 = loc("jit(model)/slice"(callsite("backwards"("model.py":11:9) at "model"(#loc0))))
#loc2 = loc("jit(model)/rev"(callsite("backwards"("model.py":12:11) at "model"(#loc0))))
