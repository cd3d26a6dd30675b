# /// script
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# outcome = "fatal"
# ///
import sys

import toy

sys.path.append(".")


def test_it_runs():
    toy.run()
