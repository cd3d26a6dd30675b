#executable_target_embedded_elf_x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "generic", cpu_features = "", data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", iree.encoding.resolver = #iree_cpu.cpu_encoding_resolver<>, max_stack_allocation_size = 32768 : i64, native_vector_size = 16 : i64, target_triple = "x86_64-unknown-unknown-eabi-elf"}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
#translation = #iree_codegen.translation_info<pipeline = CPUDoubleTilingExpert, {enable_loop_peeling}>
#device_target_local = #hal.device.target<"local", [#executable_target_embedded_elf_x86_64]> : !hal.device
module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #device_target_local
  hal.executable private @last_steps_first_dispatch_0 {
    hal.executable.variant public @embedded_elf_x86_64 target(#executable_target_embedded_elf_x86_64) {
      hal.executable.export public @last_steps_first_dispatch_0_elementwise_broadcast_12_i32 ordinal(0) layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
        %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
        hal.return %x, %y, %z : index, index, index
      }
      builtin.module {
        func.func @last_steps_first_dispatch_0_elementwise_broadcast_12_i32() attributes {translation_info = #translation} {
          %cst = arith.constant dense<0> : vector<4xi32>
          %cst_0 = arith.constant dense<true> : vector<4xi1>
          %cst_1 = arith.constant dense<1> : vector<4xindex>
          %cst_2 = arith.constant dense<2> : vector<4xindex>
          %cst_3 = arith.constant dense<3> : vector<4xindex>
          %c4 = arith.constant 4 : index
          %c12 = arith.constant 12 : index
          %c0 = arith.constant 0 : index
          %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<2x4x3xi32, #hal.descriptor_type<storage_buffer>>
          %assume_align = memref.assume_alignment %0, 64 : memref<2x4x3xi32, #hal.descriptor_type<storage_buffer>>
          %1 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags(Indirect) : memref<12xi32, #hal.descriptor_type<storage_buffer>>
          %assume_align_4 = memref.assume_alignment %1, 64 : memref<12xi32, #hal.descriptor_type<storage_buffer>>
          %subview = memref.subview %assume_align[0, 2, 0] [2, 2, 3] [1, 1, 1] : memref<2x4x3xi32, #hal.descriptor_type<storage_buffer>> to memref<2x2x3xi32, strided<[12, 3, 1], offset: 6>, #hal.descriptor_type<storage_buffer>>
          scf.forall (%arg0) = (0) to (12) step (12) {
            %2 = vector.step : vector<4xindex>
            scf.for %arg1 = %c0 to %c12 step %c4 {
              %3 = vector.broadcast %arg1 : index to vector<4xindex>
              %4 = arith.addi %3, %2 : vector<4xindex>
              %5 = arith.remsi %4, %cst_3 : vector<4xindex>
              %6 = arith.divsi %4, %cst_3 : vector<4xindex>
              %7 = arith.remsi %6, %cst_2 : vector<4xindex>
              %8 = arith.divsi %6, %cst_2 : vector<4xindex>
              %9 = arith.subi %cst_1, %7 : vector<4xindex>
              %10 = arith.muli %8, %cst_2 : vector<4xindex>
              %11 = arith.addi %9, %10 : vector<4xindex>
              %12 = arith.muli %11, %cst_3 : vector<4xindex>
              %13 = arith.addi %5, %12 : vector<4xindex>
              %14 = vector.gather %subview[%c0, %c0, %c0] [%13], %cst_0, %cst : memref<2x2x3xi32, strided<[12, 3, 1], offset: 6>, #hal.descriptor_type<storage_buffer>>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
              vector.transfer_write %14, %assume_align_4[%arg1] {in_bounds = [true]} : vector<4xi32>, memref<12xi32, #hal.descriptor_type<storage_buffer>>
            }
          } {mapping = [#iree_codegen.workgroup_mapping<x>]}
          return
        }
      }
    }
  }
  util.func public @last_steps_first(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @last_steps_first(%input0: tensor<2x4x3xi32>) -> (%output0: tensor<2x2x3xi32>)"}} {
    %c0 = arith.constant 0 : index
    %c48 = arith.constant 48 : index
    %c96 = arith.constant 96 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c2 = arith.constant 2 : index
    %element_type_i32 = hal.element_type<i32> : i32
    %dense_row_major = hal.encoding_type<dense_row_major> : i32
    hal.buffer_view.assert<%arg0 : !hal.buffer_view> message("input0") shape([%c2, %c4, %c3]) type(%element_type_i32) encoding(%dense_row_major)
    %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<2x4x3xi32> in !stream.resource<external>{%c96}
    %result, %result_timepoint = stream.resource.alloca uninitialized on(#hal.device.affinity<@__device_0>) : !stream.resource<external>{%c48} => !stream.timepoint
    %1 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) await(%result_timepoint) => with(%0 as %arg1: !stream.resource<external>{%c96}, %result as %arg2: !stream.resource<external>{%c48}) {
      stream.cmd.dispatch @last_steps_first_dispatch_0::@embedded_elf_x86_64::@last_steps_first_dispatch_0_elementwise_broadcast_12_i32 {
        ro %arg1[%c0 for %c96] : !stream.resource<external>{%c96},
        wo %arg2[%c0 for %c48] : !stream.resource<external>{%c48}
      }
    } => !stream.timepoint
    %2 = stream.timepoint.await %1 => %result : !stream.resource<external>{%c48}
    %3 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %2 : tensor<2x2x3xi32> in !stream.resource<external>{%c48} -> !hal.buffer_view
    util.return %3 : !hal.buffer_view
  }
}
