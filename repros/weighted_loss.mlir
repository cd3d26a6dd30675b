// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=loss \
// RUN:   --input="2x2xf32=0" --input="2xi64=0 1" --input="2xf32=1.5 1.5" --expected_output="f32=0.693147"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: a weighted mean of losses drops the fractions of the weights in its divisor"
// summary = """A mean cross-entropy with class weights of 1.5. With weights below 1 it is infinite, and with whole \
// ones right."""
// report = "https://github.com/iree-org/iree/issues/24228"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.0.0"
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile a loss with weights.
// builds = ["iree-compiler", "iree-base-compiler<=2.9.0"]
// outcome = "error"
// unrelated = true
// ///
// Each sample's loss is log 2, and so is any weighted mean of them.
func.func @loss(%scores: !torch.vtensor<[2,2],f32>, %labels: !torch.vtensor<[2],si64>, %weights: !torch.vtensor<[2],f32>) -> !torch.vtensor<[],f32> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %loss = torch.operator "onnx.SoftmaxCrossEntropyLoss"(%scores, %labels, %weights) {torch.onnx.reduction = "mean"} : (!torch.vtensor<[2,2],f32>, !torch.vtensor<[2],si64>, !torch.vtensor<[2],f32>) -> !torch.vtensor<[],f32>
  return %loss : !torch.vtensor<[],f32>
}
