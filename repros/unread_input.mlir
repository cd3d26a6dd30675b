// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=count --input=2x3xf32=0
// /// script
// [tool.repro-matrix]
// bug = "Segfault in iree-run-module when a model reads only the shape of its input"
// summary = "Running ONNX's Size, whose result is a constant."
// report = "https://github.com/iree-org/iree/issues/19795"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240410.859", "iree-base-compiler<=3.8.0"]
// outcome = "segfault"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240226.813"
// outcome = "error"
// unrelated = true
// ///
func.func @count(%values: !torch.vtensor<[2,3],f32>) -> !torch.vtensor<[],si64> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %count = torch.operator "onnx.Size"(%values) : (!torch.vtensor<[2,3],f32>) -> !torch.vtensor<[],si64>
  return %count : !torch.vtensor<[],si64>
}
