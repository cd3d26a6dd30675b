// RUN: iree-opt --pass-pipeline="builtin.module(func.func(convert-torch-to-linalg))" %s -o /dev/null
module {
  func.func @project(%arg0: !torch.vtensor<[1,3],si8>, %arg1: !torch.vtensor<[3,3],si8>) -> !torch.vtensor<[1,3],si8> {
    %0 = torch.aten.mm %arg0, %arg1 : !torch.vtensor<[1,3],si8>, !torch.vtensor<[3,3],si8> -> !torch.vtensor<[1,3],si8>
    return %0 : !torch.vtensor<[1,3],si8>
  }
}
