func.func @blend(%arg0: !torch.vtensor<[2,2],f32>, %arg1: !torch.vtensor<[2],f32>) -> !torch.vtensor<[2,2],f32> attributes {torch.assume_strict_symbolic_shapes} {
  %int1 = torch.constant.int 1
  %0 = torch.aten.exp %arg0 : !torch.vtensor<[2,2],f32> -> !torch.vtensor<[2,2],f32>
  %1 = torch.aten.exp %arg1 : !torch.vtensor<[2],f32> -> !torch.vtensor<[2,2],f32>
  %2 = torch.aten.add.Tensor %0, %1, %int1 : !torch.vtensor<[2,2],f32>, !torch.vtensor<[2,2],f32>, !torch.int -> !torch.vtensor<[2,2],f32>
  %3 = torch.aten.log %2 : !torch.vtensor<[2,2],f32> -> !torch.vtensor<[2,2],f32>
  return %3 : !torch.vtensor<[2,2],f32>
}
