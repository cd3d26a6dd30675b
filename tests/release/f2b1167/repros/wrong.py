# /// script
# [tool.repro-matrix]
# bug = "The wrong word"
# needs = "bindings"
# arguments = ["word.txt"]
# files = ["_data/word.txt"]
# fail-on = "^2\\.0"
# good-if = "right$"
# workarounds.round = "Round the version down"
#
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
#
# [[tool.repro-matrix.expect]]
# builds = "toy==3.0"
# python = ">=3.13t"
# ///
import os
import sys

import toy

print(toy.VERSION, open(os.path.join("_data", sys.argv[1])).read())
