// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=haswell %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=project \
// RUN:   --input=1024x1024xf32=1 --input=1024x1024xf32=2 --expected_output=1024x1024xf32=2048
// /// script
// [tool.repro-matrix]
// bug = "Slow f32 matmul on x86 CPUs without AVX-512"
// summary = "Compiling a 1024x1024 matrix product for AVX2, which then runs with only its reduction vectorized."
// note = "It needs a CPU with AVX2. The time includes compiling, so the product itself slows by far more than the run."
// report = "https://github.com/iree-org/iree/issues/24700"
// fix = "https://github.com/iree-org/iree/pull/24701"
// slower-than = "3x"
// good = "3.12.0"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.8.0,<=3.11.0"
// ///
func.func @project(%rows: tensor<1024x1024xf32>, %weights: tensor<1024x1024xf32>) -> tensor<1024x1024xf32> {
  %product = stablehlo.dot %rows, %weights : (tensor<1024x1024xf32>, tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  return %product : tensor<1024x1024xf32>
}
