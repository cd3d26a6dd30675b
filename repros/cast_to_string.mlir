// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o /dev/null
// /// script
// [tool.repro-matrix]
// bug = "The compiler aborts on ONNX's CastLike to strings"
// summary = "Casting floats to strings, which IREE cannot do. It should decline with a diagnostic."
// report = "https://github.com/nod-ai/AMD-SHARK-ModelDev/issues/562"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240410.859", "iree-base-compiler"]
// outcome = "fatal"
// match = "(?i)unhandled type"
//
// [[tool.repro-matrix.expect]]
// # These have no tensors of strings.
// builds = "iree-compiler<=20240226.813"
// outcome = "error"
// unrelated = true
// ///
func.func @spell(%values: !torch.vtensor<[2],f32>, %like: !torch.vtensor<[1],!torch.str>) -> !torch.vtensor<[2],!torch.str> attributes {torch.onnx_meta.opset_version = 19 : si64} {
  %words = torch.operator "onnx.CastLike"(%values, %like) : (!torch.vtensor<[2],f32>, !torch.vtensor<[1],!torch.str>) -> !torch.vtensor<[2],!torch.str>
  return %words : !torch.vtensor<[2],!torch.str>
}
