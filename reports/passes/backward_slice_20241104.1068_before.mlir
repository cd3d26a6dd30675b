module {
  func.func @countdown(%arg0: !torch.vtensor<[6],f32>) -> !torch.vtensor<[2],f32> attributes {torch.assume_strict_symbolic_shapes} {
    %int0 = torch.constant.int 0
    %int4 = torch.constant.int 4
    %int-2 = torch.constant.int -2
    %0 = torch.aten.slice.Tensor %arg0, %int0, %int4, %int0, %int-2 : !torch.vtensor<[6],f32>, !torch.int, !torch.int, !torch.int, !torch.int -> !torch.vtensor<[2],f32>
    return %0 : !torch.vtensor<[2],f32>
  }
}
