// RUN: iree-compile --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 %s -o %t
// /// script
// [tool.repro-matrix]
// bug = "A norm over the channels of NCHW fails to distribute on an AMD GPU"
// summary = "Two reductions over the second of four dimensions, as in a layer norm of channels, compiled for gfx1100."
// report = "https://github.com/iree-org/iree/issues/24283"
// needs = "iree"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.9.0,<=3.11.0"
// outcome = "error"
// match = "failed to distribute"
// ///
!maps = tensor<32x96x56x56xf32>
!pixels = tensor<32x56x56xf32>
func.func @whiten(%maps: !maps) -> !maps {
  %nought = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%maps init: %nought) applies stablehlo.add across dimensions = [1] : (!maps, tensor<f32>) -> !pixels
  %totals = stablehlo.broadcast_in_dim %total, dims = [0, 2, 3] : (!pixels) -> !maps
  %offset = stablehlo.subtract %maps, %totals : !maps
  %energy = stablehlo.multiply %offset, %offset : !maps
  %spread = stablehlo.reduce(%energy init: %nought) applies stablehlo.add across dimensions = [1] : (!maps, tensor<f32>) -> !pixels
  %spreads = stablehlo.broadcast_in_dim %spread, dims = [0, 2, 3] : (!pixels) -> !maps
  %white = stablehlo.divide %offset, %spreads : !maps
  return %white : !maps
}
