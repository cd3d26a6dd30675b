// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=eighth \
// RUN:   --input="5xi32=-64 -8 -1 8 64" --expected_output="5xi32=-8 -1 -1 1 8"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values from >> on a tensor of negative integers"
// summary = "Lowering aten.__rshift__.Scalar on signed integers, which must keep the sign but becomes a logical shift."
// fix = "https://github.com/llvm/torch-mlir/pull/4676"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240828.999", "iree-base-compiler<=3.12.0"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These lack the operation, or its dialect.
// builds = "iree-compiler<=20240724.964"
// outcome = "error"
// unrelated = true
// ///
func.func @eighth(%x: !torch.vtensor<[5],si32>) -> !torch.vtensor<[5],si32> {
  %bits = torch.constant.int 3
  %y = torch.aten.__rshift__.Scalar %x, %bits : !torch.vtensor<[5],si32>, !torch.int -> !torch.vtensor<[5],si32>
  return %y : !torch.vtensor<[5],si32>
}
