module {
  func.func @keep(%arg0: !torch.vtensor<[1,3,4],f32>, %arg1: !torch.vtensor<[1,1,3],f32>, %arg2: !torch.vtensor<[1],si64>, %arg3: !torch.vtensor<[1],f32>) -> !torch.vtensor<[?,3],si64> attributes {torch.onnx_meta.opset_version = 17 : si64} {
    %int0 = torch.constant.int 0
    %int1 = torch.constant.int 1
    %0 = torch.aten.size.int %arg0, %int0 : !torch.vtensor<[1,3,4],f32>, !torch.int -> !torch.int
    %1 = torch.aten.eq.int %0, %int1 : !torch.int, !torch.int -> !torch.bool
    torch.runtime.assert %1, "squeeze operation possible for dim only when input_shape[dim] == 1."
    %2 = torch.aten.squeeze.dim %arg0, %int0 : !torch.vtensor<[1,3,4],f32>, !torch.int -> !torch.vtensor<[3,4],f32>
    %int0_0 = torch.constant.int 0
    %int1_1 = torch.constant.int 1
    %3 = torch.aten.size.int %arg1, %int0_0 : !torch.vtensor<[1,1,3],f32>, !torch.int -> !torch.int
    %4 = torch.aten.eq.int %3, %int1_1 : !torch.int, !torch.int -> !torch.bool
    torch.runtime.assert %4, "squeeze operation possible for dim only when input_shape[dim] == 1."
    %5 = torch.aten.squeeze.dim %arg1, %int0_0 : !torch.vtensor<[1,1,3],f32>, !torch.int -> !torch.vtensor<[1,3],f32>
    %int0_2 = torch.constant.int 0
    %int1_3 = torch.constant.int 1
    %6 = torch.aten.size.int %5, %int0_2 : !torch.vtensor<[1,3],f32>, !torch.int -> !torch.int
    %7 = torch.aten.eq.int %6, %int1_3 : !torch.int, !torch.int -> !torch.bool
    torch.runtime.assert %7, "squeeze operation possible for dim only when input_shape[dim] == 1."
    %8 = torch.aten.squeeze.dim %5, %int0_2 : !torch.vtensor<[1,3],f32>, !torch.int -> !torch.vtensor<[3],f32>
    %int0_4 = torch.constant.int 0
    %int1_5 = torch.constant.int 1
    %float0.000000e00 = torch.constant.float 0.000000e+00
    %9 = torch.aten.item %arg3 : !torch.vtensor<[1],f32> -> !torch.float
    %10 = torch.aten.item %arg2 : !torch.vtensor<[1],si64> -> !torch.int
    %11 = torch.torchvision.nms %2, %8, %9 : !torch.vtensor<[3,4],f32>, !torch.vtensor<[3],f32>, !torch.float -> !torch.vtensor<[?],si64>
    %12 = torch.aten.size.int %11, %int0_4 : !torch.vtensor<[?],si64>, !torch.int -> !torch.int
    %13 = torch.aten.gt.int %12, %10 : !torch.int, !torch.int -> !torch.bool
    %14 = torch.prim.If %13 -> (!torch.vtensor<[?],si64>) {
      %21 = torch.aten.slice.Tensor %11, %int0_4, %int0_4, %10, %int1_5 : !torch.vtensor<[?],si64>, !torch.int, !torch.int, !torch.int, !torch.int -> !torch.vtensor<[?],si64>
      torch.prim.If.yield %21 : !torch.vtensor<[?],si64>
    } else {
      %21 = torch.tensor_static_info_cast %11 : !torch.vtensor<[?],si64> to !torch.vtensor<[?],si64>
      torch.prim.If.yield %21 : !torch.vtensor<[?],si64>
    }
    %15 = torch.aten.unsqueeze %14, %int1_5 : !torch.vtensor<[?],si64>, !torch.int -> !torch.vtensor<[?,1],si64>
    %16 = torch.aten.size.int %15, %int0_4 : !torch.vtensor<[?,1],si64>, !torch.int -> !torch.int
    %int2 = torch.constant.int 2
    %17 = torch.prim.ListConstruct %16, %int2 : (!torch.int, !torch.int) -> !torch.list<int>
    %none = torch.constant.none
    %18 = torch.aten.zeros %17, %none, %none, %none, %none : !torch.list<int>, !torch.none, !torch.none, !torch.none, !torch.none -> !torch.vtensor<[?,2],si64>
    %19 = torch.prim.ListConstruct %18, %15 : (!torch.vtensor<[?,2],si64>, !torch.vtensor<[?,1],si64>) -> !torch.list<vtensor>
    %20 = torch.aten.cat %19, %int1_5 : !torch.list<vtensor>, !torch.int -> !torch.vtensor<[?,3],si64>
    return %20 : !torch.vtensor<[?,3],si64>
  }
}
