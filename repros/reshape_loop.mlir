// RUN: iree-opt --pass-pipeline="builtin.module(func.func(iree-dispatch-creation-bubble-up-expand-shapes))" %s
// /// script
// [tool.repro-matrix]
// bug = "The compiler hangs in BubbleUpExpandShapes on an expand_shape that adds a unit dimension"
// summary = "Adding a unit dimension to one of an operation's two results: the pass moves the reshape round for ever."
// fix = "https://github.com/iree-org/iree/pull/20162"
// needs = "iree"
// timeout = 4
//
// [[tool.repro-matrix.expect]]
// builds = "iree-base-compiler>=3.2.0,<=3.4.0"
// outcome = "hang"
// ///
#row = affine_map<(i) -> (i)>
#same = affine_map<(i, j) -> (i, j)>
#widen = affine_map<(i, j) -> (i)>
func.func @lookup(%table: tensor<16xf32>, %keys: tensor<6xi32>) -> tensor<6x1xf32> {
  %empty = tensor.empty() : tensor<6xf32>
  %found:2 = linalg.generic {indexing_maps = [#row, #row, #row], iterator_types = ["parallel"]}
      ins(%keys : tensor<6xi32>) outs(%empty, %empty : tensor<6xf32>, tensor<6xf32>) {
  ^bb0(%key: i32, %unused0: f32, %unused1: f32):
    %at = arith.index_cast %key : i32 to index
    %value = tensor.extract %table[%at] : tensor<16xf32>
    %square = arith.mulf %value, %value : f32
    linalg.yield %value, %square : f32, f32
  } -> (tensor<6xf32>, tensor<6xf32>)
  %column = tensor.expand_shape %found#0 [[0, 1]] output_shape [6, 1] : tensor<6xf32> into tensor<6x1xf32>
  %out = tensor.empty() : tensor<6x1xf32>
  %sum = linalg.generic {indexing_maps = [#widen, #same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%found#1, %column : tensor<6xf32>, tensor<6x1xf32>) outs(%out : tensor<6x1xf32>) {
  ^bb0(%square: f32, %value: f32, %unused: f32):
    %total = arith.addf %square, %value : f32
    linalg.yield %total : f32
  } -> tensor<6x1xf32>
  return %sum : tensor<6x1xf32>
}
