# /// script
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# outcome = "fatal"
# ///
toy-opt | cat
