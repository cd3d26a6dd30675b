// RUN: iree-opt --mlir-disable-threading --verify-each --pass-pipeline='builtin.module(strip-debuginfo,func.func(cse,loop-invariant-code-motion),symbol-dce,func.func(canonicalize{max-iterations=4},cse))' %s
// Unpacks records of bit fields, scales each field, and sums them.
module @bit_fields attributes {codec.version = 3 : i32} {
  memref.global "private" constant @gains : memref<8xf64> = dense<[1.0, 0.5, 0.25, 2.0, 4.0, 1.5, 0.75, 3.0]>
  func.func private @clamp(%x: f64, %low: f64, %high: f64) -> f64 {
    %0 = arith.maximumf %x, %low : f64
    %1 = arith.minimumf %0, %high : f64
    return %1 : f64
  }
  func.func private @sum_header(%words: memref<?xi32>) -> f64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f64
    %limit = arith.constant 1.0e6 : f64
    %gains = memref.get_global @gains : memref<8xf64>
    %n = memref.dim %words, %c0 : memref<?xi32>
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%s0 = %zero) -> f64 {
      %word = memref.load %words[%i] : memref<?xi32>
      %at0 = arith.constant 0 : i32
      %moved0 = arith.shrui %word, %at0 : i32
      %field0 = arith.trunci %moved0 : i32 to i4
      %real0 = arith.uitofp %field0 : i4 to f64
      %slot0 = arith.constant 0 : index
      %gain0 = memref.load %gains[%slot0] : memref<8xf64>
      %scaled0 = arith.mulf %real0, %gain0 : f64
      %s1 = arith.addf %s0, %scaled0 : f64
      %at1 = arith.constant 4 : i32
      %moved1 = arith.shrui %word, %at1 : i32
      %field1 = arith.trunci %moved1 : i32 to i3
      %real1 = arith.uitofp %field1 : i3 to f64
      %slot1 = arith.constant 1 : index
      %gain1 = memref.load %gains[%slot1] : memref<8xf64>
      %scaled1 = arith.mulf %real1, %gain1 : f64
      %s2 = arith.addf %s1, %scaled1 : f64
      %at2 = arith.constant 7 : i32
      %moved2 = arith.shrui %word, %at2 : i32
      %field2 = arith.trunci %moved2 : i32 to i9
      %real2 = arith.uitofp %field2 : i9 to f64
      %slot2 = arith.constant 2 : index
      %gain2 = memref.load %gains[%slot2] : memref<8xf64>
      %scaled2 = arith.mulf %real2, %gain2 : f64
      %s3 = arith.addf %s2, %scaled2 : f64
      %at3 = arith.constant 16 : i32
      %moved3 = arith.shrui %word, %at3 : i32
      %field3 = arith.trunci %moved3 : i32 to i16
      %real3 = arith.uitofp %field3 : i16 to f64
      %slot3 = arith.constant 3 : index
      %gain3 = memref.load %gains[%slot3] : memref<8xf64>
      %scaled3 = arith.mulf %real3, %gain3 : f64
      %s4 = arith.addf %s3, %scaled3 : f64
      %over = arith.cmpf ogt, %s4, %limit : f64
      %next = scf.if %over -> f64 {
        %held = func.call @clamp(%s4, %zero, %limit) : (f64, f64, f64) -> f64
        scf.yield %held : f64
      } else {
        scf.yield %s4 : f64
      }
      scf.yield %next : f64
    }
    return %total : f64
  }
  func.func private @sum_sample(%words: memref<?xi32>) -> f64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f64
    %limit = arith.constant 1.0e6 : f64
    %gains = memref.get_global @gains : memref<8xf64>
    %n = memref.dim %words, %c0 : memref<?xi32>
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%s0 = %zero) -> f64 {
      %word = memref.load %words[%i] : memref<?xi32>
      %at0 = arith.constant 0 : i32
      %moved0 = arith.shrui %word, %at0 : i32
      %field0 = arith.trunci %moved0 : i32 to i12
      %real0 = arith.uitofp %field0 : i12 to f64
      %slot0 = arith.constant 0 : index
      %gain0 = memref.load %gains[%slot0] : memref<8xf64>
      %scaled0 = arith.mulf %real0, %gain0 : f64
      %s1 = arith.addf %s0, %scaled0 : f64
      %at1 = arith.constant 12 : i32
      %moved1 = arith.shrui %word, %at1 : i32
      %field1 = arith.trunci %moved1 : i32 to i12
      %real1 = arith.uitofp %field1 : i12 to f64
      %slot1 = arith.constant 1 : index
      %gain1 = memref.load %gains[%slot1] : memref<8xf64>
      %scaled1 = arith.mulf %real1, %gain1 : f64
      %s2 = arith.addf %s1, %scaled1 : f64
      %at2 = arith.constant 24 : i32
      %moved2 = arith.shrui %word, %at2 : i32
      %field2 = arith.trunci %moved2 : i32 to i8
      %real2 = arith.uitofp %field2 : i8 to f64
      %slot2 = arith.constant 2 : index
      %gain2 = memref.load %gains[%slot2] : memref<8xf64>
      %scaled2 = arith.mulf %real2, %gain2 : f64
      %s3 = arith.addf %s2, %scaled2 : f64
      %over = arith.cmpf ogt, %s3, %limit : f64
      %next = scf.if %over -> f64 {
        %held = func.call @clamp(%s3, %zero, %limit) : (f64, f64, f64) -> f64
        scf.yield %held : f64
      } else {
        scf.yield %s3 : f64
      }
      scf.yield %next : f64
    }
    return %total : f64
  }
  func.func private @sum_status(%words: memref<?xi32>) -> f64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f64
    %limit = arith.constant 1.0e6 : f64
    %gains = memref.get_global @gains : memref<8xf64>
    %n = memref.dim %words, %c0 : memref<?xi32>
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%s0 = %zero) -> f64 {
      %word = memref.load %words[%i] : memref<?xi32>
      %at0 = arith.constant 0 : i32
      %moved0 = arith.shrui %word, %at0 : i32
      %field0 = arith.trunci %moved0 : i32 to i1
      %real0 = arith.uitofp %field0 : i1 to f64
      %slot0 = arith.constant 0 : index
      %gain0 = memref.load %gains[%slot0] : memref<8xf64>
      %scaled0 = arith.mulf %real0, %gain0 : f64
      %s1 = arith.addf %s0, %scaled0 : f64
      %at1 = arith.constant 1 : i32
      %moved1 = arith.shrui %word, %at1 : i32
      %field1 = arith.trunci %moved1 : i32 to i1
      %real1 = arith.uitofp %field1 : i1 to f64
      %slot1 = arith.constant 1 : index
      %gain1 = memref.load %gains[%slot1] : memref<8xf64>
      %scaled1 = arith.mulf %real1, %gain1 : f64
      %s2 = arith.addf %s1, %scaled1 : f64
      %moved2 = arith.constant 1 : i32
      %field2 = arith.trunci %moved2 : i32 to i0
      %real2 = arith.uitofp %field2 : i0 to f64
      %slot2 = arith.constant 2 : index
      %gain2 = memref.load %gains[%slot2] : memref<8xf64>
      %scaled2 = arith.mulf %real2, %gain2 : f64
      %s3 = arith.addf %s2, %scaled2 : f64
      %at3 = arith.constant 2 : i32
      %moved3 = arith.shrui %word, %at3 : i32
      %field3 = arith.trunci %moved3 : i32 to i6
      %real3 = arith.uitofp %field3 : i6 to f64
      %slot3 = arith.constant 3 : index
      %gain3 = memref.load %gains[%slot3] : memref<8xf64>
      %scaled3 = arith.mulf %real3, %gain3 : f64
      %s4 = arith.addf %s3, %scaled3 : f64
      %at4 = arith.constant 8 : i32
      %moved4 = arith.shrui %word, %at4 : i32
      %field4 = arith.trunci %moved4 : i32 to i8
      %real4 = arith.uitofp %field4 : i8 to f64
      %slot4 = arith.constant 4 : index
      %gain4 = memref.load %gains[%slot4] : memref<8xf64>
      %scaled4 = arith.mulf %real4, %gain4 : f64
      %s5 = arith.addf %s4, %scaled4 : f64
      %over = arith.cmpf ogt, %s5, %limit : f64
      %next = scf.if %over -> f64 {
        %held = func.call @clamp(%s5, %zero, %limit) : (f64, f64, f64) -> f64
        scf.yield %held : f64
      } else {
        scf.yield %s5 : f64
      }
      scf.yield %next : f64
    }
    return %total : f64
  }
  func.func private @sum_trailer(%words: memref<?xi32>) -> f64 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f64
    %limit = arith.constant 1.0e6 : f64
    %gains = memref.get_global @gains : memref<8xf64>
    %n = memref.dim %words, %c0 : memref<?xi32>
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%s0 = %zero) -> f64 {
      %word = memref.load %words[%i] : memref<?xi32>
      %at0 = arith.constant 0 : i32
      %moved0 = arith.shrui %word, %at0 : i32
      %field0 = arith.trunci %moved0 : i32 to i7
      %real0 = arith.uitofp %field0 : i7 to f64
      %slot0 = arith.constant 0 : index
      %gain0 = memref.load %gains[%slot0] : memref<8xf64>
      %scaled0 = arith.mulf %real0, %gain0 : f64
      %s1 = arith.addf %s0, %scaled0 : f64
      %at1 = arith.constant 7 : i32
      %moved1 = arith.shrui %word, %at1 : i32
      %field1 = arith.trunci %moved1 : i32 to i5
      %real1 = arith.uitofp %field1 : i5 to f64
      %slot1 = arith.constant 1 : index
      %gain1 = memref.load %gains[%slot1] : memref<8xf64>
      %scaled1 = arith.mulf %real1, %gain1 : f64
      %s2 = arith.addf %s1, %scaled1 : f64
      %at2 = arith.constant 12 : i32
      %moved2 = arith.shrui %word, %at2 : i32
      %field2 = arith.trunci %moved2 : i32 to i4
      %real2 = arith.uitofp %field2 : i4 to f64
      %slot2 = arith.constant 2 : index
      %gain2 = memref.load %gains[%slot2] : memref<8xf64>
      %scaled2 = arith.mulf %real2, %gain2 : f64
      %s3 = arith.addf %s2, %scaled2 : f64
      %at3 = arith.constant 16 : i32
      %moved3 = arith.shrui %word, %at3 : i32
      %field3 = arith.trunci %moved3 : i32 to i16
      %real3 = arith.uitofp %field3 : i16 to f64
      %slot3 = arith.constant 3 : index
      %gain3 = memref.load %gains[%slot3] : memref<8xf64>
      %scaled3 = arith.mulf %real3, %gain3 : f64
      %s4 = arith.addf %s3, %scaled3 : f64
      %over = arith.cmpf ogt, %s4, %limit : f64
      %next = scf.if %over -> f64 {
        %held = func.call @clamp(%s4, %zero, %limit) : (f64, f64, f64) -> f64
        scf.yield %held : f64
      } else {
        scf.yield %s4 : f64
      }
      scf.yield %next : f64
    }
    return %total : f64
  }
  func.func @decode(%header: memref<?xi32>, %sample: memref<?xi32>, %status: memref<?xi32>, %trailer: memref<?xi32>) -> f64 {
    %0 = func.call @sum_header(%header) : (memref<?xi32>) -> f64
    %1 = func.call @sum_sample(%sample) : (memref<?xi32>) -> f64
    %2 = func.call @sum_status(%status) : (memref<?xi32>) -> f64
    %3 = func.call @sum_trailer(%trailer) : (memref<?xi32>) -> f64
    %4 = arith.addf %0, %1 : f64
    %5 = arith.addf %2, %3 : f64
    %6 = arith.addf %4, %5 : f64
    return %6 : f64
  }
}
