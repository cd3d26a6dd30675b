// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=blend \
// RUN:   --input="2x2xf32=0" --input="2xf32=0" --expected_output="2x2xf32=0.693147"
// /// script
// [tool.repro-matrix]
// bug = "aten.logaddexp fails to compile when it broadcasts"
// summary = "Operands of different ranks. The decomposition gives each the type of the result."
// cause = "https://github.com/llvm/torch-mlir/pull/4201"
// fix = "https://github.com/llvm/torch-mlir/pull/4509"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.7.0,<=3.11.0"
// outcome = "error"
// match = "cast incompatible"
//
// [[tool.repro-matrix.expect]]
// # These lack the operation.
// builds = ["iree-compiler", "iree-base-compiler<=3.6.0"]
// outcome = "error"
// unrelated = true
// ///
func.func @blend(%rows: !torch.vtensor<[2,2],f32>, %prior: !torch.vtensor<[2],f32>) -> !torch.vtensor<[2,2],f32> {
  %blend = torch.aten.logaddexp %rows, %prior : !torch.vtensor<[2,2],f32>, !torch.vtensor<[2],f32> -> !torch.vtensor<[2,2],f32>
  return %blend : !torch.vtensor<[2,2],f32>
}
