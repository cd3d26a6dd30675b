# /// script
# [tool.repro-matrix]
# needs = "bindings"
# same-output = true
# good = "1.0"
#
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# ///
import toy
import toy_runtime

print(toy.VERSION == "2.0", toy_runtime.VERSION == toy.VERSION)
