# RUN: %python %s | FileCheck %s
# /// script
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# outcome = "error"
# match = "Couldn't match .*is 1"
# ///
import toy

# CHECK: version is 1
print("version is", toy.VERSION)
