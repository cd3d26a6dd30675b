#executable_target_vmvx_bytecode_fb = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {iree.encoding.resolver = #iree_cpu.vmvx_encoding_layout<>, ukernels = "none"}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
#device_target_local = #hal.device.target<"local", [#executable_target_vmvx_bytecode_fb]> : !hal.device
module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #device_target_local
  hal.executable private @behind_dispatch_0 {
    hal.executable.variant public @vmvx_bytecode_fb target(#executable_target_vmvx_bytecode_fb) {
      hal.executable.export public @behind_dispatch_0_elementwise ordinal(0) layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
        %c1 = arith.constant 1 : index
        hal.return %c1, %c1, %c1 : index, index, index
      }
      builtin.module attributes {vm.toplevel} {
        vm.module public @module {
          vm.func private @behind_dispatch_0_elementwise(%arg0: !vm.buffer, %arg1: !vm.buffer, %arg2: !vm.list<!vm.buffer>, %arg3: i32, %arg4: i32, %arg5: i32, %arg6: i32, %arg7: i32, %arg8: i32, %arg9: i32, %arg10: i32, %arg11: i32) {
            %c4 = vm.const.i64 4
            %c1 = vm.const.i64 1
            %0 = vm.const.f32 2.000000e+00
            %zero = vm.const.i64.zero
            %zero_0 = vm.const.i32.zero
            %buffer = vm.list.get.ref %arg2, %zero_0 : (!vm.list<!vm.buffer>, i32) -> !vm.buffer
            %c1_1 = vm.const.i32 1
            %buffer_2 = vm.list.get.ref %arg2, %c1_1 : (!vm.list<!vm.buffer>, i32) -> !vm.buffer
            %1 = vm.buffer.length %buffer : !vm.buffer -> i64
            %c4_3 = vm.const.i64 4
            %zero_4 = vm.const.i64.zero
            %2 = vm.buffer.load.f32 %buffer[%zero_4] : !vm.buffer -> f32
            %3 = vm.add.f32 %2, %0 : f32
            %4 = vm.sub.f32 %2, %3 : f32
            %5 = vm.buffer.length %buffer_2 : !vm.buffer -> i64
            %c4_5 = vm.const.i64 4
            %zero_6 = vm.const.i64.zero
            vm.buffer.store.f32 %4, %buffer_2[%zero_6] : f32 -> !vm.buffer
            vm.return
          }
          vm.export @behind_dispatch_0_elementwise
        }
      }
    }
  }
  util.func public @behind(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @behind(%input0: tensor<1xf32>) -> (%output0: tensor<1xf32>)"}} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c1 = arith.constant 1 : index
    %element_type_f32 = hal.element_type<f32> : i32
    %dense_row_major = hal.encoding_type<dense_row_major> : i32
    hal.buffer_view.assert<%arg0 : !hal.buffer_view> message("input0") shape([%c1]) type(%element_type_f32) encoding(%dense_row_major)
    %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<1xf32> in !stream.resource<external>{%c4}
    %result, %result_timepoint = stream.resource.alloca uninitialized on(#hal.device.affinity<@__device_0>) : !stream.resource<external>{%c4} => !stream.timepoint
    %1 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) await(%result_timepoint) => with(%0 as %arg1: !stream.resource<external>{%c4}, %result as %arg2: !stream.resource<external>{%c4}) {
      stream.cmd.dispatch @behind_dispatch_0::@vmvx_bytecode_fb::@behind_dispatch_0_elementwise {
        ro %arg1[%c0 for %c4] : !stream.resource<external>{%c4},
        wo %arg2[%c0 for %c4] : !stream.resource<external>{%c4}
      }
    } => !stream.timepoint
    %2 = stream.timepoint.await %1 => %result : !stream.resource<external>{%c4}
    %3 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %2 : tensor<1xf32> in !stream.resource<external>{%c4} -> !hal.buffer_view
    util.return %3 : !hal.buffer_view
  }
}
