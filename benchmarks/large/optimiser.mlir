// RUN: iree-compile --iree-input-demote-f64-to-f32=false --iree-hal-target-backends=rocm --iree-hip-target=gfx1100 --iree-opt-const-eval=false --iree-opt-strip-assertions %s -o /dev/null
// Steps of an optimiser in double precision: momentum, weight decay and, in one of them, an L1 penalty.
func.func private @warm_up(%w: tensor<16xf64>, %m: tensor<16xf64>, %grad: tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>) {
  %1 = stablehlo.constant dense<6.606e-03> : tensor<16xf64>
  %2 = stablehlo.multiply %w, %1 : tensor<16xf64>
  %3 = stablehlo.add %grad, %2 : tensor<16xf64>
  %4 = stablehlo.constant dense<9.000e-01> : tensor<16xf64>
  %5 = stablehlo.multiply %m, %4 : tensor<16xf64>
  %6 = stablehlo.constant dense<1.000e-01> : tensor<16xf64>
  %7 = stablehlo.multiply %3, %6 : tensor<16xf64>
  %8 = stablehlo.add %5, %7 : tensor<16xf64>
  %9 = stablehlo.multiply %3, %3 : tensor<16xf64>
  %10 = stablehlo.constant dense<7.676e-03> : tensor<16xf64>
  %11 = stablehlo.multiply %9, %10 : tensor<16xf64>
  %12 = stablehlo.constant dense<1.000e-08> : tensor<16xf64>
  %13 = stablehlo.add %11, %12 : tensor<16xf64>
  %14 = stablehlo.abs %13 : tensor<16xf64>
  %15 = stablehlo.constant dense<1.000e-04> : tensor<16xf64>
  %16 = stablehlo.maximum %14, %15 : tensor<16xf64>
  %17 = stablehlo.divide %8, %16 : tensor<16xf64>
  %18 = stablehlo.constant dense<-1.000e+00> : tensor<16xf64>
  %19 = stablehlo.maximum %17, %18 : tensor<16xf64>
  %20 = stablehlo.constant dense<1.000e+00> : tensor<16xf64>
  %21 = stablehlo.minimum %19, %20 : tensor<16xf64>
  %22 = stablehlo.constant dense<8.157e-02> : tensor<16xf64>
  %23 = stablehlo.multiply %21, %22 : tensor<16xf64>
  %24 = stablehlo.subtract %w, %23 : tensor<16xf64>
  return %24, %8 : tensor<16xf64>, tensor<16xf64>
}
func.func private @first(%w: tensor<16xf64>, %m: tensor<16xf64>, %grad: tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>) {
  %1 = stablehlo.constant dense<9.482e-03> : tensor<16xf64>
  %2 = stablehlo.multiply %w, %1 : tensor<16xf64>
  %3 = stablehlo.add %grad, %2 : tensor<16xf64>
  %4 = stablehlo.constant dense<9.000e-01> : tensor<16xf64>
  %5 = stablehlo.multiply %m, %4 : tensor<16xf64>
  %6 = stablehlo.constant dense<1.000e-01> : tensor<16xf64>
  %7 = stablehlo.multiply %3, %6 : tensor<16xf64>
  %8 = stablehlo.add %5, %7 : tensor<16xf64>
  %9 = stablehlo.multiply %3, %3 : tensor<16xf64>
  %10 = stablehlo.constant dense<7.659e-03> : tensor<16xf64>
  %11 = stablehlo.multiply %9, %10 : tensor<16xf64>
  %12 = stablehlo.constant dense<1.000e-08> : tensor<16xf64>
  %13 = stablehlo.add %11, %12 : tensor<16xf64>
  %14 = stablehlo.abs %13 : tensor<16xf64>
  %15 = stablehlo.constant dense<1.000e-04> : tensor<16xf64>
  %16 = stablehlo.maximum %14, %15 : tensor<16xf64>
  %17 = stablehlo.divide %8, %16 : tensor<16xf64>
  %18 = stablehlo.constant dense<-1.000e+00> : tensor<16xf64>
  %19 = stablehlo.maximum %17, %18 : tensor<16xf64>
  %20 = stablehlo.constant dense<1.000e+00> : tensor<16xf64>
  %21 = stablehlo.minimum %19, %20 : tensor<16xf64>
  %22 = stablehlo.constant dense<9.301e-02> : tensor<16xf64>
  %23 = stablehlo.multiply %21, %22 : tensor<16xf64>
  %24 = stablehlo.subtract %w, %23 : tensor<16xf64>
  return %24, %8 : tensor<16xf64>, tensor<16xf64>
}
func.func private @second(%w: tensor<16xf64>, %m: tensor<16xf64>, %grad: tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>) {
  %1 = stablehlo.constant dense<1.261e-03> : tensor<16xf64>
  %2 = stablehlo.multiply %w, %1 : tensor<16xf64>
  %3 = stablehlo.add %grad, %2 : tensor<16xf64>
  %4 = stablehlo.constant dense<9.000e-01> : tensor<16xf64>
  %5 = stablehlo.multiply %m, %4 : tensor<16xf64>
  %6 = stablehlo.constant dense<1.000e-01> : tensor<16xf64>
  %7 = stablehlo.multiply %3, %6 : tensor<16xf64>
  %8 = stablehlo.add %5, %7 : tensor<16xf64>
  %9 = stablehlo.multiply %3, %3 : tensor<16xf64>
  %10 = stablehlo.constant dense<5.191e-03> : tensor<16xf64>
  %11 = stablehlo.multiply %9, %10 : tensor<16xf64>
  %12 = stablehlo.constant dense<1.000e-08> : tensor<16xf64>
  %13 = stablehlo.add %11, %12 : tensor<16xf64>
  %14 = stablehlo.abs %13 : tensor<16xf64>
  %15 = stablehlo.constant dense<1.000e-04> : tensor<16xf64>
  %16 = stablehlo.maximum %14, %15 : tensor<16xf64>
  %17 = stablehlo.divide %8, %16 : tensor<16xf64>
  %18 = stablehlo.constant dense<-1.000e+00> : tensor<16xf64>
  %19 = stablehlo.maximum %17, %18 : tensor<16xf64>
  %20 = stablehlo.constant dense<1.000e+00> : tensor<16xf64>
  %21 = stablehlo.minimum %19, %20 : tensor<16xf64>
  %22 = stablehlo.constant dense<9.490e-02> : tensor<16xf64>
  %23 = stablehlo.multiply %21, %22 : tensor<16xf64>
  %24 = stablehlo.subtract %w, %23 : tensor<16xf64>
  return %24, %8 : tensor<16xf64>, tensor<16xf64>
}
func.func private @sparse(%w: tensor<16xf64>, %m: tensor<16xf64>, %grad: tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>) {
  %1 = stablehlo.constant dense<6.841e-03> : tensor<16xf64>
  %2 = stablehlo.multiply %w, %1 : tensor<16xf64>
  %3 = stablehlo.add %grad, %2 : tensor<16xf64>
  %4 = stablehlo.sign %w : tensor<16xf64>
  %5 = stablehlo.constant dense<2.000e-03> : tensor<16xf64>
  %6 = stablehlo.multiply %4, %5 : tensor<16xf64>
  %7 = stablehlo.add %3, %6 : tensor<16xf64>
  %8 = stablehlo.constant dense<9.000e-01> : tensor<16xf64>
  %9 = stablehlo.multiply %m, %8 : tensor<16xf64>
  %10 = stablehlo.constant dense<1.000e-01> : tensor<16xf64>
  %11 = stablehlo.multiply %7, %10 : tensor<16xf64>
  %12 = stablehlo.add %9, %11 : tensor<16xf64>
  %13 = stablehlo.multiply %7, %7 : tensor<16xf64>
  %14 = stablehlo.constant dense<9.108e-03> : tensor<16xf64>
  %15 = stablehlo.multiply %13, %14 : tensor<16xf64>
  %16 = stablehlo.constant dense<1.000e-08> : tensor<16xf64>
  %17 = stablehlo.add %15, %16 : tensor<16xf64>
  %18 = stablehlo.abs %17 : tensor<16xf64>
  %19 = stablehlo.constant dense<1.000e-04> : tensor<16xf64>
  %20 = stablehlo.maximum %18, %19 : tensor<16xf64>
  %21 = stablehlo.divide %12, %20 : tensor<16xf64>
  %22 = stablehlo.constant dense<-1.000e+00> : tensor<16xf64>
  %23 = stablehlo.maximum %21, %22 : tensor<16xf64>
  %24 = stablehlo.constant dense<1.000e+00> : tensor<16xf64>
  %25 = stablehlo.minimum %23, %24 : tensor<16xf64>
  %26 = stablehlo.constant dense<2.019e-02> : tensor<16xf64>
  %27 = stablehlo.multiply %25, %26 : tensor<16xf64>
  %28 = stablehlo.subtract %w, %27 : tensor<16xf64>
  return %28, %12 : tensor<16xf64>, tensor<16xf64>
}
func.func private @fine(%w: tensor<16xf64>, %m: tensor<16xf64>, %grad: tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>) {
  %1 = stablehlo.constant dense<5.222e-03> : tensor<16xf64>
  %2 = stablehlo.multiply %w, %1 : tensor<16xf64>
  %3 = stablehlo.add %grad, %2 : tensor<16xf64>
  %4 = stablehlo.constant dense<9.000e-01> : tensor<16xf64>
  %5 = stablehlo.multiply %m, %4 : tensor<16xf64>
  %6 = stablehlo.constant dense<1.000e-01> : tensor<16xf64>
  %7 = stablehlo.multiply %3, %6 : tensor<16xf64>
  %8 = stablehlo.add %5, %7 : tensor<16xf64>
  %9 = stablehlo.multiply %3, %3 : tensor<16xf64>
  %10 = stablehlo.constant dense<3.219e-03> : tensor<16xf64>
  %11 = stablehlo.multiply %9, %10 : tensor<16xf64>
  %12 = stablehlo.constant dense<1.000e-08> : tensor<16xf64>
  %13 = stablehlo.add %11, %12 : tensor<16xf64>
  %14 = stablehlo.abs %13 : tensor<16xf64>
  %15 = stablehlo.constant dense<1.000e-04> : tensor<16xf64>
  %16 = stablehlo.maximum %14, %15 : tensor<16xf64>
  %17 = stablehlo.divide %8, %16 : tensor<16xf64>
  %18 = stablehlo.constant dense<-1.000e+00> : tensor<16xf64>
  %19 = stablehlo.maximum %17, %18 : tensor<16xf64>
  %20 = stablehlo.constant dense<1.000e+00> : tensor<16xf64>
  %21 = stablehlo.minimum %19, %20 : tensor<16xf64>
  %22 = stablehlo.constant dense<5.894e-02> : tensor<16xf64>
  %23 = stablehlo.multiply %21, %22 : tensor<16xf64>
  %24 = stablehlo.subtract %w, %23 : tensor<16xf64>
  return %24, %8 : tensor<16xf64>, tensor<16xf64>
}
func.func private @last(%w: tensor<16xf64>, %m: tensor<16xf64>, %grad: tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>) {
  %1 = stablehlo.constant dense<6.165e-03> : tensor<16xf64>
  %2 = stablehlo.multiply %w, %1 : tensor<16xf64>
  %3 = stablehlo.add %grad, %2 : tensor<16xf64>
  %4 = stablehlo.constant dense<9.000e-01> : tensor<16xf64>
  %5 = stablehlo.multiply %m, %4 : tensor<16xf64>
  %6 = stablehlo.constant dense<1.000e-01> : tensor<16xf64>
  %7 = stablehlo.multiply %3, %6 : tensor<16xf64>
  %8 = stablehlo.add %5, %7 : tensor<16xf64>
  %9 = stablehlo.multiply %3, %3 : tensor<16xf64>
  %10 = stablehlo.constant dense<1.118e-03> : tensor<16xf64>
  %11 = stablehlo.multiply %9, %10 : tensor<16xf64>
  %12 = stablehlo.constant dense<1.000e-08> : tensor<16xf64>
  %13 = stablehlo.add %11, %12 : tensor<16xf64>
  %14 = stablehlo.abs %13 : tensor<16xf64>
  %15 = stablehlo.constant dense<1.000e-04> : tensor<16xf64>
  %16 = stablehlo.maximum %14, %15 : tensor<16xf64>
  %17 = stablehlo.divide %8, %16 : tensor<16xf64>
  %18 = stablehlo.constant dense<-1.000e+00> : tensor<16xf64>
  %19 = stablehlo.maximum %17, %18 : tensor<16xf64>
  %20 = stablehlo.constant dense<1.000e+00> : tensor<16xf64>
  %21 = stablehlo.minimum %19, %20 : tensor<16xf64>
  %22 = stablehlo.constant dense<2.951e-02> : tensor<16xf64>
  %23 = stablehlo.multiply %21, %22 : tensor<16xf64>
  %24 = stablehlo.subtract %w, %23 : tensor<16xf64>
  return %24, %8 : tensor<16xf64>, tensor<16xf64>
}
func.func @train(%w0: tensor<16xf64>, %m0: tensor<16xf64>, %target: tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>) {
  %g0 = stablehlo.subtract %w0, %target : tensor<16xf64>
  %w1, %m1 = func.call @warm_up(%w0, %m0, %g0) : (tensor<16xf64>, tensor<16xf64>, tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>)
  %g1 = stablehlo.subtract %w1, %target : tensor<16xf64>
  %w2, %m2 = func.call @first(%w1, %m1, %g1) : (tensor<16xf64>, tensor<16xf64>, tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>)
  %g2 = stablehlo.subtract %w2, %target : tensor<16xf64>
  %w3, %m3 = func.call @second(%w2, %m2, %g2) : (tensor<16xf64>, tensor<16xf64>, tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>)
  %g3 = stablehlo.subtract %w3, %target : tensor<16xf64>
  %w4, %m4 = func.call @sparse(%w3, %m3, %g3) : (tensor<16xf64>, tensor<16xf64>, tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>)
  %g4 = stablehlo.subtract %w4, %target : tensor<16xf64>
  %w5, %m5 = func.call @fine(%w4, %m4, %g4) : (tensor<16xf64>, tensor<16xf64>, tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>)
  %g5 = stablehlo.subtract %w5, %target : tensor<16xf64>
  %w6, %m6 = func.call @last(%w5, %m5, %g5) : (tensor<16xf64>, tensor<16xf64>, tensor<16xf64>) -> (tensor<16xf64>, tensor<16xf64>)
  return %w6, %m6 : tensor<16xf64>, tensor<16xf64>
}
