#executable_target_embedded_elf_x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "generic", cpu_features = "", data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", iree.encoding.resolver = #iree_cpu.cpu_encoding_layout<>, max_stack_allocation_size = 32768 : i64, native_vector_size = 16 : i64, target_triple = "x86_64-unknown-unknown-eabi-elf"}>
#map = affine_map<(d0) -> (d0)>
#device_target_local = #hal.device.target<"local", [#executable_target_embedded_elf_x86_64]> : !hal.device
module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #device_target_local
  stream.executable private @cubes_then_squares_dispatch_0 {
    stream.executable.export public @cubes_then_squares_dispatch_0_elementwise_3_i32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice 
      stream.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @cubes_then_squares_dispatch_0_elementwise_3_i32(%arg0: !stream.binding, %arg1: !stream.binding, %arg2: !stream.binding) {
        %c0 = arith.constant 0 : index
        %0 = stream.binding.subspan %arg0[%c0] : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<3xi32>>
        %1 = stream.binding.subspan %arg1[%c0] : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        %2 = stream.binding.subspan %arg2[%c0] : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        %3 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0], sizes = [3], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3xi32>> -> tensor<3xi32>
        %4 = tensor.empty() : tensor<3xi32>
        %5:2 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel"]} ins(%3 : tensor<3xi32>) outs(%4, %4 : tensor<3xi32>, tensor<3xi32>) {
        ^bb0(%in: i32, %out: i32, %out_0: i32):
          %6 = arith.muli %in, %in : i32
          %7 = arith.muli %6, %in : i32
          linalg.yield %6, %7 : i32, i32
        } -> (tensor<3xi32>, tensor<3xi32>)
        iree_tensor_ext.dispatch.tensor.store %5#0, %1, offsets = [0], sizes = [3], strides = [1] : tensor<3xi32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        iree_tensor_ext.dispatch.tensor.store %5#1, %2, offsets = [0], sizes = [3], strides = [1] : tensor<3xi32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        return
      }
    }
  }
  util.func public @cubes_then_squares(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @cubes_then_squares(%input0: tensor<3xi32>) -> (%output0: tensor<6xi32>)"}} {
    %c24 = arith.constant 24 : index
    %c0 = arith.constant 0 : index
    %c12 = arith.constant 12 : index
    %c3 = arith.constant 3 : index
    %element_type_i32 = hal.element_type<i32> : i32
    %dense_row_major = hal.encoding_type<dense_row_major> : i32
    hal.buffer_view.assert<%arg0 : !hal.buffer_view> message("input0") shape([%c3]) type(%element_type_i32) encoding(%dense_row_major)
    %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<3xi32> in !stream.resource<external>{%c12}
    %1 = stream.async.transfer %0 : !stream.resource<external>{%c12} from(#hal.device.affinity<@__device_0>) -> to(#hal.device.affinity<@__device_0>) !stream.resource<*>{%c12}
    %2:2 = stream.async.dispatch on(#hal.device.affinity<@__device_0>) @cubes_then_squares_dispatch_0::@cubes_then_squares_dispatch_0_elementwise_3_i32(%1[%c0 to %c12 for %c12]) : (!stream.resource<*>{%c12}) -> (!stream.resource<*>{%c12}, !stream.resource<*>{%c12})
    %3 = stream.async.alloca on(#hal.device.affinity<@__device_0>) : !stream.resource<*>{%c24}
    %4 = stream.async.update on(#hal.device.affinity<@__device_0>) %2#1, %3[%c0 to %c12] : !stream.resource<*>{%c12} -> %3 as !stream.resource<*>{%c24}
    %5 = stream.async.update on(#hal.device.affinity<@__device_0>) %2#0, %4[%c12 to %c24] : !stream.resource<*>{%c12} -> %4 as !stream.resource<*>{%c24}
    %6 = stream.async.transfer %5 : !stream.resource<*>{%c24} from(#hal.device.affinity<@__device_0>) -> to(#hal.device.affinity<@__device_0>) !stream.resource<external>{%c24}
    %7 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %6 : tensor<6xi32> in !stream.resource<external>{%c24} -> !hal.buffer_view
    util.return %7 : !hal.buffer_view
  }
}
