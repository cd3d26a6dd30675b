module {
  func.func @upsample(%arg0: !torch.vtensor<[1,1,3],f32>, %arg1: !torch.vtensor<[1,1,1],f32>) -> !torch.vtensor<[1,1,3],f32> attributes {torch.assume_strict_symbolic_shapes, torch.onnx_meta.opset_version = 17 : si64} {
    %none = torch.constant.none
    %true = torch.constant.bool true
    %int1 = torch.constant.int 1
    %int2 = torch.constant.int 2
    %int0 = torch.constant.int 0
    %0 = torch.prim.ListConstruct %int1 : (!torch.int) -> !torch.list<int>
    %1 = torch.prim.ListConstruct %int2 : (!torch.int) -> !torch.list<int>
    %2 = torch.prim.ListConstruct %int0 : (!torch.int) -> !torch.list<int>
    %3 = torch.aten.convolution %arg0, %arg1, %none, %1, %0, %0, %true, %2, %int1 : !torch.vtensor<[1,1,3],f32>, !torch.vtensor<[1,1,1],f32>, !torch.none, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.bool, !torch.list<int>, !torch.int -> !torch.vtensor<[1,1,3],f32>
    return %3 : !torch.vtensor<[1,1,3],f32>
  }
}
