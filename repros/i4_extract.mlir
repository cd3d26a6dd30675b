// RUN: iree-compile --iree-input-type=stablehlo --iree-hal-target-backends=llvm-cpu %s -o /dev/null
// /// script
// [tool.repro-matrix]
// bug = "The compiler spins on extracting from an i4 tensor"
// summary = "Narrowing a constant to i4, and reading one element."
// note = "No release compiles this. Those that do not spin end with a diagnostic."
// report = "https://github.com/iree-org/iree/issues/16231"
// timeout = 10
//
// [[tool.repro-matrix.expect]]
// builds = "iree-compiler>=20231218.742,<=20240129.785"
// outcome = "hang"
//
// [[tool.repro-matrix.expect]]
// builds = ["iree-compiler<=20231113.707", "iree-compiler>=20240226.813", "iree-base-compiler"]
// outcome = "error"
// unrelated = true
// ///
func.func @read_nibble() -> (i8, tensor<2x2xi8>) {
  %bytes = stablehlo.constant dense<[[3, 1], [4, 2]]> : tensor<2x2xi8>
  %flat = stablehlo.reshape %bytes : (tensor<2x2xi8>) -> tensor<4xi8>
  %nibbles = stablehlo.convert %flat : (tensor<4xi8>) -> tensor<4xi4>
  %c1 = arith.constant 1 : index
  %second = tensor.extract %nibbles[%c1] : tensor<4xi4>
  %byte = arith.extsi %second : i4 to i8
  return %byte, %bytes : i8, tensor<2x2xi8>
}
