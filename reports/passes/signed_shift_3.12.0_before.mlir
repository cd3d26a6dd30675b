module {
  func.func @eighth(%arg0: !torch.vtensor<[5],si32>) -> !torch.vtensor<[5],si32> attributes {torch.assume_strict_symbolic_shapes} {
    %int3 = torch.constant.int 3
    %0 = torch.aten.__rshift__.Scalar %arg0, %int3 : !torch.vtensor<[5],si32>, !torch.int -> !torch.vtensor<[5],si32>
    return %0 : !torch.vtensor<[5],si32>
  }
}
