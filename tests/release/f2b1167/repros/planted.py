# /// script
# requires-python = ">=3.9"
# dependencies = ["friend"]
#
# [tool.repro-matrix]
# bug = "The planted abort"
# summary = "Runs the toy."
# note = "Made up."
# links = "https://example.org/toy/issues/1"
# needs = "bindings"
# timeout = 20
# memory-mb = 50
# workarounds.skip = "Do less"
# workarounds.hope = "Hope"
#
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# python = ">=3.9"
# outcome = "fatal"
# phase = "body"
# match = "SIGABRT"
# flaky = true
#
# [[tool.repro-matrix.expect]]
# builds = "old-toy"
# outcome = ["error", "hang"]
# unrelated = true
# ///
import sys

import toy

"skip" in sys.argv or toy.run()
