// RUN: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic %s -o %t
// RUN: iree-run-module --device=local-sync --module=%t --function=step \
// RUN:   --input="1x1x1xf32=1" --input="1x4x1xf32=0" --input="1x8xf32=0" --input="1x1x1xf32=1" \
// RUN:   --input="1x3xf32=0 0 20" --expected_output="1x1x1xf32=1"
// /// script
// [tool.repro-matrix]
// bug = "Wrong values: an ONNX LSTM ignores its peephole weights"
// summary = "One step of an LSTM that is given the optional input P."
// links = "https://github.com/iree-org/iree/issues/24378"
// note = """No report of its own was found. The nearest is IREE's issue for the ONNX tests that it expects to \
// fail, of which test_lstm_with_peepholes is one."""
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler>=20240621.931", "iree-base-compiler"]
// outcome = "error"
// match = "does not match the expected"
//
// [[tool.repro-matrix.expect]]
// # These cannot compile the operation.
// builds = "iree-compiler<=20240410.859"
// outcome = "error"
// unrelated = true
// ///
// With zero weights, only its peephole holds the forget gate open. The cell should keep its 1, and is halved.
func.func @step(%x: !torch.vtensor<[1,1,1],f32>, %weights: !torch.vtensor<[1,4,1],f32>, %bias: !torch.vtensor<[1,8],f32>, %state: !torch.vtensor<[1,1,1],f32>, %peepholes: !torch.vtensor<[1,3],f32>) -> !torch.vtensor<[1,1,1],f32> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %none = torch.constant.none
  %all, %hidden, %cell = torch.operator "onnx.LSTM"(%x, %weights, %weights, %bias, %none, %state, %state, %peepholes) {torch.onnx.hidden_size = 1 : si64} : (!torch.vtensor<[1,1,1],f32>, !torch.vtensor<[1,4,1],f32>, !torch.vtensor<[1,4,1],f32>, !torch.vtensor<[1,8],f32>, !torch.none, !torch.vtensor<[1,1,1],f32>, !torch.vtensor<[1,1,1],f32>, !torch.vtensor<[1,3],f32>) -> (!torch.vtensor<[1,1,1,1],f32>, !torch.vtensor<[1,1,1],f32>, !torch.vtensor<[1,1,1],f32>)
  return %cell : !torch.vtensor<[1,1,1],f32>
}
