module {
  func.func @center(%arg0: !torch.vtensor<[3],ui8>, %arg1: !torch.vtensor<[3],f32>) -> !torch.vtensor<[3],f32> attributes {torch.assume_strict_symbolic_shapes} {
    %int1 = torch.constant.int 1
    %0 = torch.aten.sub.Tensor %arg0, %arg1, %int1 : !torch.vtensor<[3],ui8>, !torch.vtensor<[3],f32>, !torch.int -> !torch.vtensor<[3],f32>
    return %0 : !torch.vtensor<[3],f32>
  }
}
