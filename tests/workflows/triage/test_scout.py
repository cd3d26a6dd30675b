import json

from tests.support.wheels import CLEAN, make_history


def test_no_build_is_installed_after_a_syntax_error(quick):
    make_history(quick.wheels, [CLEAN] * 5)
    quick.write("bug.py", "import toy\nif toy.run()\n    pass\n")
    found = json.loads(quick.triage("bug.py", status=1).stdout)
    assert len(found["probes"]) == 1 and "SyntaxError" in found["answer"]
