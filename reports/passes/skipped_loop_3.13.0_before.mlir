func.func @countdown() {
  %false = arith.constant false
  %c0_i8 = arith.constant 0 : i8
  %c9_i8 = arith.constant 9 : i8
  %c-3_i8 = arith.constant -3 : i8
  cf.cond_br %false, ^bb1(%c9_i8 : i8), ^bb3
^bb1(%0: i8):  // 2 preds: ^bb0, ^bb2
  %1 = arith.cmpi sgt, %0, %c0_i8 : i8
  cf.cond_br %1, ^bb2, ^bb3
^bb2:  // pred: ^bb1
  %2 = arith.addi %0, %c-3_i8 : i8
  cf.br ^bb1(%2 : i8)
^bb3:  // 2 preds: ^bb0, ^bb1
  return
}
