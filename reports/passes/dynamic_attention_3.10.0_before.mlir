#executable_target_embedded_elf_x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "generic", cpu_features = "", data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", iree.encoding.resolver = #iree_cpu.cpu_encoding_resolver<>, max_stack_allocation_size = 32768 : i64, native_vector_size = 16 : i64, target_triple = "x86_64-unknown-unknown-eabi-elf"}>
#map = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d2)>
#map2 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d4)>
#map3 = affine_map<(d0, d1, d2, d3, d4) -> ()>
#map4 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d4)>
#pipeline_layout = #hal.pipeline.layout<constants = 13, bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
#device_target_local = #hal.device.target<"local", [#executable_target_embedded_elf_x86_64]> : !hal.device
module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #device_target_local
  hal.executable private @self_attention_dispatch_0 {
    hal.executable.variant public @embedded_elf_x86_64 target(#executable_target_embedded_elf_x86_64) {
      hal.executable.export public @self_attention_dispatch_0_attention_DxDxDxf32_dispatch_tensor_store ordinal(0) layout(#pipeline_layout) count(%arg0: !hal.device, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index) -> (index, index, index) {
        %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg1, %arg2, %arg3, %arg4, %arg5, %arg6)
        hal.return %x, %y, %z : index, index, index
      }
      builtin.module {
        func.func @self_attention_dispatch_0_attention_DxDxDxf32_dispatch_tensor_store() {
          %c32_i64 = arith.constant 32 : i64
          %c0 = arith.constant 0 : index
          %0 = hal.interface.constant.load layout(#pipeline_layout) ordinal(0) : i32
          %1 = hal.interface.constant.load layout(#pipeline_layout) ordinal(1) : i32
          %2 = hal.interface.constant.load layout(#pipeline_layout) ordinal(2) : i32
          %3 = hal.interface.constant.load layout(#pipeline_layout) ordinal(3) : i32
          %4 = hal.interface.constant.load layout(#pipeline_layout) ordinal(4) : i32
          %5 = hal.interface.constant.load layout(#pipeline_layout) ordinal(5) : i32
          %6 = hal.interface.constant.load layout(#pipeline_layout) ordinal(6) : i32
          %7 = hal.interface.constant.load layout(#pipeline_layout) ordinal(7) : i32
          %8 = hal.interface.constant.load layout(#pipeline_layout) ordinal(8) : i32
          %9 = hal.interface.constant.load layout(#pipeline_layout) ordinal(9) : i32
          %10 = hal.interface.constant.load layout(#pipeline_layout) ordinal(10) : i32
          %11 = hal.interface.constant.load layout(#pipeline_layout) ordinal(11) : i32
          %12 = hal.interface.constant.load layout(#pipeline_layout) ordinal(12) : i32
          %13 = arith.bitcast %0 : i32 to f32
          %14 = arith.extui %1 : i32 to i64
          %15 = arith.extui %2 : i32 to i64
          %16 = arith.shli %15, %c32_i64 : i64
          %17 = arith.ori %14, %16 : i64
          %18 = arith.index_castui %17 : i64 to index
          %19 = arith.extui %3 : i32 to i64
          %20 = arith.extui %4 : i32 to i64
          %21 = arith.shli %20, %c32_i64 : i64
          %22 = arith.ori %19, %21 : i64
          %23 = arith.index_castui %22 : i64 to index
          %24 = arith.extui %5 : i32 to i64
          %25 = arith.extui %6 : i32 to i64
          %26 = arith.shli %25, %c32_i64 : i64
          %27 = arith.ori %24, %26 : i64
          %28 = arith.index_castui %27 : i64 to index
          %29 = arith.extui %7 : i32 to i64
          %30 = arith.extui %8 : i32 to i64
          %31 = arith.shli %30, %c32_i64 : i64
          %32 = arith.ori %29, %31 : i64
          %33 = arith.index_castui %32 : i64 to index
          %34 = arith.extui %9 : i32 to i64
          %35 = arith.extui %10 : i32 to i64
          %36 = arith.shli %35, %c32_i64 : i64
          %37 = arith.ori %34, %36 : i64
          %38 = arith.index_castui %37 : i64 to index
          %39 = arith.extui %11 : i32 to i64
          %40 = arith.extui %12 : i32 to i64
          %41 = arith.shli %40, %c32_i64 : i64
          %42 = arith.ori %39, %41 : i64
          %43 = arith.index_castui %42 : i64 to index
          %44:6 = util.assume.int 
              %18<umin = 0, umax = 9007199254740991>, 
              %23<umin = 0, umax = 9007199254740991>, 
              %28<umin = 0, umax = 9007199254740991>, 
              %33<umin = 0, umax = 9007199254740991>, 
              %38<umin = 0, umax = 9007199254740991>, 
              %43<umin = 0, umax = 9007199254740991>
            : index, index, index, index, index, index
          %45 = iree_tensor_ext.dispatch.workload.ordinal %44#0, 0 : index
          %46 = iree_tensor_ext.dispatch.workload.ordinal %44#1, 1 : index
          %47 = iree_tensor_ext.dispatch.workload.ordinal %44#2, 2 : index
          %48 = iree_tensor_ext.dispatch.workload.ordinal %44#3, 3 : index
          %49 = iree_tensor_ext.dispatch.workload.ordinal %44#4, 4 : index
          %50 = iree_tensor_ext.dispatch.workload.ordinal %44#5, 5 : index
          %51 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x?x?xf32>>{%45, %46, %47}
          %52 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags(Indirect) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x?x?xf32>>{%48, %49, %50}
          %53 = iree_tensor_ext.dispatch.tensor.load %51, offsets = [0, 0, 0], sizes = [%45, %46, %47], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x?x?xf32>>{%45, %46, %47} -> tensor<?x?x?xf32>
          %54 = iree_tensor_ext.dispatch.tensor.load %52, offsets = [0, 0, 0], sizes = [%48, %49, %50], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x?x?xf32>>{%48, %49, %50} -> tensor<?x?x?xf32>
          %55 = iree_linalg_ext.attention {indexing_maps = [#map, #map1, #map2, #map3, #map4]} ins(%53, %53, %53, %13 : tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>, f32) outs(%54 : tensor<?x?x?xf32>) {
          ^bb0(%arg0: f32):
            iree_linalg_ext.yield %arg0 : f32
          } -> tensor<?x?x?xf32>
          iree_tensor_ext.dispatch.tensor.store %55, %52, offsets = [0, 0, 0], sizes = [%48, %49, %50], strides = [1, 1, 1] : tensor<?x?x?xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x?x?xf32>>{%48, %49, %50}
          return
        }
      }
    }
  }
  util.func public @self_attention(%arg0: !hal.buffer_view, %arg1: f32, %arg2: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @self_attention(%input0: tensor<?x?x?xf32>, %input1: f32, %input2: tensor<?x?x?xf32>) -> (%output0: tensor<?x?x?xf32>)"}} {
    %c32_i64 = arith.constant 32 : i64
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %0 = hal.buffer_view.dim<%arg0 : !hal.buffer_view>[0] : index
    %1 = hal.buffer_view.dim<%arg0 : !hal.buffer_view>[1] : index
    %2 = hal.buffer_view.dim<%arg0 : !hal.buffer_view>[2] : index
    %element_type_f32 = hal.element_type<f32> : i32
    %dense_row_major = hal.encoding_type<dense_row_major> : i32
    hal.buffer_view.assert<%arg0 : !hal.buffer_view> message("input0") shape([%0, %1, %2]) type(%element_type_f32) encoding(%dense_row_major)
    %3 = arith.muli %0, %c4 : index
    %4 = arith.muli %3, %1 : index
    %5 = arith.muli %4, %2 : index
    %6 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<?x?x?xf32>{%0, %1, %2} in !stream.resource<external>{%5}
    %7 = hal.buffer_view.dim<%arg2 : !hal.buffer_view>[0] : index
    %8 = hal.buffer_view.dim<%arg2 : !hal.buffer_view>[1] : index
    %9 = hal.buffer_view.dim<%arg2 : !hal.buffer_view>[2] : index
    hal.buffer_view.assert<%arg2 : !hal.buffer_view> message("input2") shape([%7, %8, %9]) type(%element_type_f32) encoding(%dense_row_major)
    %10 = arith.muli %7, %c4 : index
    %11 = arith.muli %10, %8 : index
    %12 = arith.muli %11, %9 : index
    %13 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg2 : !hal.buffer_view -> tensor<?x?x?xf32>{%7, %8, %9} in !stream.resource<external>{%12}
    %14 = arith.bitcast %arg1 : f32 to i32
    %15 = arith.index_castui %0 : index to i64
    %16 = arith.index_castui %0 : index to i32
    %17 = arith.shrui %15, %c32_i64 : i64
    %18 = arith.trunci %17 : i64 to i32
    %19 = arith.index_castui %1 : index to i64
    %20 = arith.index_castui %1 : index to i32
    %21 = arith.shrui %19, %c32_i64 : i64
    %22 = arith.trunci %21 : i64 to i32
    %23 = arith.index_castui %2 : index to i64
    %24 = arith.index_castui %2 : index to i32
    %25 = arith.shrui %23, %c32_i64 : i64
    %26 = arith.trunci %25 : i64 to i32
    %27 = arith.index_castui %7 : index to i64
    %28 = arith.index_castui %7 : index to i32
    %29 = arith.shrui %27, %c32_i64 : i64
    %30 = arith.trunci %29 : i64 to i32
    %31 = arith.index_castui %8 : index to i64
    %32 = arith.index_castui %8 : index to i32
    %33 = arith.shrui %31, %c32_i64 : i64
    %34 = arith.trunci %33 : i64 to i32
    %35 = arith.index_castui %9 : index to i64
    %36 = arith.index_castui %9 : index to i32
    %37 = arith.shrui %35, %c32_i64 : i64
    %38 = arith.trunci %37 : i64 to i32
    %39 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) with(%6 as %arg3: !stream.resource<external>{%5}, %13 as %arg4: !stream.resource<external>{%12}) {
      stream.cmd.dispatch @self_attention_dispatch_0::@embedded_elf_x86_64::@self_attention_dispatch_0_attention_DxDxDxf32_dispatch_tensor_store[%0, %1, %2, %7, %8, %9](%14, %16, %18, %20, %22, %24, %26, %28, %30, %32, %34, %36, %38 : i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32) {
        ro %arg3[%c0 for %5] : !stream.resource<external>{%5},
        rw %arg4[%c0 for %12] : !stream.resource<external>{%12}
      }
    } => !stream.timepoint
    %40 = stream.timepoint.await %39 => %13 : !stream.resource<external>{%12}
    %41 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %40 : tensor<?x?x?xf32>{%7, %8, %9} in !stream.resource<external>{%12} -> !hal.buffer_view
    util.return %41 : !hal.buffer_view
  }
}
