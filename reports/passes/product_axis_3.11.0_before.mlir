func.func @volumes(%arg0: !torch.vtensor<[2,3],f32>) -> !torch.vtensor<[3],f32> attributes {torch.assume_strict_symbolic_shapes, torch.onnx_meta.opset_version = 18 : si64} {
  %int409407392 = torch.constant.int 409407392
  %int1 = torch.constant.int 1
  %none = torch.constant.none
  %true = torch.constant.bool true
  %int0 = torch.constant.int 0
  %0 = torch.aten.prod.dim_int %arg0, %int0, %true, %none : !torch.vtensor<[2,3],f32>, !torch.int, !torch.bool, !torch.none -> !torch.vtensor<[1,3],f32>
  %1 = torch.prim.ListConstruct %int1, %int409407392 : (!torch.int, !torch.int) -> !torch.list<int>
  %2 = torch.aten.view %0, %1 : !torch.vtensor<[1,3],f32>, !torch.list<int> -> !torch.vtensor<[3],f32>
  return %2 : !torch.vtensor<[3],f32>
}
