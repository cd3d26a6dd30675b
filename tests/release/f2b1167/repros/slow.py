# /// script
# [tool.repro-matrix]
# needs = "bindings"
# slower-than = 1.5
#
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# ///
import toy

while toy.VERSION == "2.0":
    pass
