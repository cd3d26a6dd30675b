// RUN: iree-compile --help | grep -Eo -e '--iree-(hip|rocm)-target=' | sed -n '$s/$/gfx1100/p' > %t
// RUN: iree-compile --iree-hal-target-backends=rocm @%t --iree-input-demote-f64-to-f32=false %s -o /dev/null
// /// script
// [tool.repro-matrix]
// bug = "Segfault compiling stablehlo.sign on f64 for an AMD GPU"
// summary = "Compiling the sign of an f64 tensor for ROCm, which crashes in AMDGPU instruction selection."
// note = """It needs no GPU. The first RUN line asks the compiler what it calls the target flag: \
// --iree-hip-target became --iree-rocm-target in 3.11.0."""
// report = "https://github.com/iree-org/iree/issues/24879"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.5.0"
// outcome = "segfault"
//
// [[tool.repro-matrix.expect]]
// # These have neither target flag.
// builds = "iree-compiler<=20240724.964"
// outcome = "error"
// unrelated = true
// ///
func.func @slope_signs(%slopes: tensor<8xf64>) -> tensor<8xf64> {
  %signs = stablehlo.sign %slopes : tensor<8xf64>
  return %signs : tensor<8xf64>
}
