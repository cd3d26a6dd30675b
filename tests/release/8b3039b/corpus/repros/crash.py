# /// script
# [[tool.repro-matrix.expect]]
# builds = "toy==2.0"
# outcome = "fatal"
# ///
import toy


def test_helper():
    raise NotImplementedError


toy.run()
