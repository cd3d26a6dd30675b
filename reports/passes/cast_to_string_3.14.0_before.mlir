func.func @spell(%arg0: !torch.vtensor<[2],f32>, %arg1: !torch.vtensor<[1],!torch.str>) -> !torch.vtensor<[2],!torch.str> attributes {torch.onnx_meta.opset_version = 19 : si64} {
  %0 = torch.operator "onnx.CastLike"(%arg0, %arg1) : (!torch.vtensor<[2],f32>, !torch.vtensor<[1],!torch.str>) -> !torch.vtensor<[2],!torch.str> 
  return %0 : !torch.vtensor<[2],!torch.str>
}
