// RUN: toy-opt %s -o %t
// /// script
// [[tool.repro-matrix.expect]]
// builds = "toy==2.0"
// outcome = "fatal"
// ///
module {}
