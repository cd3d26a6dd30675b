func.func @lookup(%arg0: tensor<16xf32>, %arg1: tensor<6xi32>) -> tensor<6x1xf32> {
  %0 = tensor.empty() : tensor<6xf32>
  %1:2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg1 : tensor<6xi32>) outs(%0, %0 : tensor<6xf32>, tensor<6xf32>) {
  ^bb0(%in: i32, %out: f32, %out_0: f32):
    %4 = arith.index_cast %in : i32 to index
    %extracted = tensor.extract %arg0[%4] : tensor<16xf32>
    %5 = arith.mulf %extracted, %extracted : f32
    linalg.yield %extracted, %5 : f32, f32
  } -> (tensor<6xf32>, tensor<6xf32>)
  %expanded = tensor.expand_shape %1#0 [[0, 1]] output_shape [6, 1] : tensor<6xf32> into tensor<6x1xf32>
  %2 = tensor.empty() : tensor<6x1xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1#1, %expanded : tensor<6xf32>, tensor<6x1xf32>) outs(%2 : tensor<6x1xf32>) {
  ^bb0(%in: f32, %in_0: f32, %out: f32):
    %4 = arith.addf %in, %in_0 : f32
    linalg.yield %4 : f32
  } -> tensor<6x1xf32>
  return %3 : tensor<6x1xf32>
}
