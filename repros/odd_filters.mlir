// RUN: iree-compile --iree-hal-target-backends=rocm --iree-hip-target=gfx942 %s -o %t
// /// script
// [tool.repro-matrix]
// bug = "The compiler hangs on a convolution with 63 output channels for an AMD GPU"
// summary = "Compiling an NCHW convolution with an odd number of filters for gfx942."
// report = "https://github.com/iree-org/iree/issues/22947"
// needs = "iree"
// timeout = 10
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.8.0,<=3.10.0"
// outcome = "hang"
// ///
func.func @filter(%maps: tensor<2x128x34x34xf32>, %filters: tensor<63x128x3x3xf32>) -> tensor<2x63x32x32xf32> {
  %start = arith.constant dense<0.0> : tensor<2x63x32x32xf32>
  %found = linalg.conv_2d_nchw_fchw ins(%maps, %filters : tensor<2x128x34x34xf32>, tensor<63x128x3x3xf32>)
      outs(%start : tensor<2x63x32x32xf32>) -> tensor<2x63x32x32xf32>
  return %found : tensor<2x63x32x32xf32>
}
