#executable_target_embedded_elf_x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "", cpu_features = "", data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", iree.encoding.resolver = #iree_cpu.cpu_encoding_resolver<>, max_stack_allocation_size = 32768 : i64, native_vector_size = 16 : i64, target_triple = "x86_64-unknown-unknown-eabi-elf"}>
#device_target_local = #hal.device.target<"local", [#executable_target_embedded_elf_x86_64]> : !hal.device
module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #device_target_local
  util.func public @default_gain() -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @default_gain() -> (%output0: tensor<1xf32>)"}} {
    %c4 = arith.constant 4 : index
    %cst = stream.async.constant on(#hal.device.affinity<@__device_0>) : !stream.resource<constant>{%c4} = dense_resource<gain> : tensor<1xf32>
    %0 = stream.async.clone on(#hal.device.affinity<@__device_0>) %cst : !stream.resource<constant>{%c4} -> !stream.resource<external>{%c4}
    %1 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %0 : tensor<1xf32> in !stream.resource<external>{%c4} -> !hal.buffer_view
    util.return %1 : !hal.buffer_view
  }
}
{-#
  dialect_resources: {
    builtin: {
      gain: "0x040000000000803F"
    }
  }
#-}
