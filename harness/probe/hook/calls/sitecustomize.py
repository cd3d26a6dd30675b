"""Starts the watch on a script's calls of a compiler, in its own Python and in each one that it starts."""

import os
import sys

__import__("repro_matrix_calls").watch(os.environ["REPRO_MATRIX_CALLS"])

sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
del sys.modules["sitecustomize"]
__import__("sitecustomize")  # if there is none, `site` takes the error as it would have without us
