#!/bin/bash -e
# /// script
# [tool.repro-matrix]
# needs = "toy-opt"
#
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# outcome = "fatal"
# ///
toy-opt | cat
