module {
  func.func @any_set(%arg0: !torch.vtensor<[2,2],f32>) -> !torch.vtensor<[2],f32> attributes {torch.assume_strict_symbolic_shapes, torch.onnx_meta.opset_version = 20 : si64} {
    %int1 = torch.constant.int 1
    %int6 = torch.constant.int 6
    %int11 = torch.constant.int 11
    %none = torch.constant.none
    %false = torch.constant.bool false
    %0 = torch.aten.to.dtype %arg0, %int11, %false, %false, %none : !torch.vtensor<[2,2],f32>, !torch.int, !torch.bool, !torch.bool, !torch.none -> !torch.vtensor<[2,2],i1>
    %values, %indices = torch.aten.max.dim %0, %int1, %false : !torch.vtensor<[2,2],i1>, !torch.int, !torch.bool -> !torch.vtensor<[2],i1>, !torch.vtensor<[2],si64>
    %1 = torch.aten.to.dtype %values, %int6, %false, %false, %none : !torch.vtensor<[2],i1>, !torch.int, !torch.bool, !torch.bool, !torch.none -> !torch.vtensor<[2],f32>
    return %1 : !torch.vtensor<[2],f32>
  }
}
