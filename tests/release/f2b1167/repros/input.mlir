// RUN: toy-opt --flag 'a b' \
// RUN:   %s -o %t
// /// script
// [tool.repro-matrix]
// bug = "The planted abort, from a tool"
// [[tool.repro-matrix.expect]]
// builds = "toy==3.0"
// outcome = "fatal"
// ///
module {}
