// RUN: iree-compile --iree-input-type=torch --iree-hal-target-backends=llvm-cpu %s -o /dev/null
// /// script
// [tool.repro-matrix]
// bug = "aten.view with a dynamic dimension fails to lower"
// summary = "Folding a dynamic batch dimension into a static one with aten.view."
// note = """The linked report shows the assertion "Cannot destroy a value that still has uses". Released wheels \
// are built without assertions, and give only the diagnostic."""
// report = "https://github.com/iree-org/iree/issues/16887"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-compiler>=20231004.665,<=20240410.859"
// outcome = "error"
// match = "failed to legalize operation 'torch.aten.view'"
//
// [[tool.repro-matrix.expect]]
// builds = "iree-compiler<=20230815.614"
// outcome = "error"
// match = "input-type"
// unrelated = true
// ///
func.func @flatten_tokens(%tokens: !torch.vtensor<[?,8,64],f32>) -> !torch.vtensor<[?,64],f32> {
  %int0 = torch.constant.int 0
  %int8 = torch.constant.int 8
  %int64 = torch.constant.int 64
  %batch = torch.aten.size.int %tokens, %int0 : !torch.vtensor<[?,8,64],f32>, !torch.int -> !torch.int
  %count = torch.aten.mul.int %batch, %int8 : !torch.int, !torch.int -> !torch.int
  %sizes = torch.prim.ListConstruct %count, %int64 : (!torch.int, !torch.int) -> !torch.list<int>
  %flat = torch.aten.view %tokens, %sizes : !torch.vtensor<[?,8,64],f32>, !torch.list<int> -> !torch.vtensor<[?,64],f32>
  return %flat : !torch.vtensor<[?,64],f32>
}
