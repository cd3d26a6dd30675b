module {
  func.func @length() -> !torch.int {
    %0 = torch.vtensor.literal(dense_resource<length> : tensor<si64>) : !torch.vtensor<[],si64>
    %1 = torch.aten.Int.Tensor %0 : !torch.vtensor<[],si64> -> !torch.int
    return %1 : !torch.int
  }
}

{-#
  dialect_resources: {
    builtin: {
      length: "0x080000000700000000000000"
    }
  }
#-}
