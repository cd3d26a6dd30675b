# /// script
# [tool.repro-matrix]
# needs = "bindings"
# larger-than = "3x"
# good = "1.0"
#
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# ///
import toy

kept = b"x" * (10**8 if toy.VERSION == "2.0" else 1)
