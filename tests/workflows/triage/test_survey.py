import json
from unittest.mock import patch

from tests.support.wheels import ABORT, CLEAN, RAISE, make_history


def test_each_distinct_failure_is_announced_and_listed(quick):
    make_history(quick.wheels, [RAISE, CLEAN, ABORT])
    done = quick.triage("bug.py", "-j1")
    assert done.stderr.index("Seen on toy 3.0") < done.stderr.index("Bisecting")
    assert [failure["versions"] for failure in json.loads(done.stdout)["failures"]] == [["1.0"], ["3.0"]]


def test_where_nothing_fails_a_change_of_output_is_placed(quick):
    make_history(quick.wheels, ["print(3, object())", "print(3.0, object())", "print(4, object())"])
    with patch("harness.workflows.triage.start.SECOND_LOOK_SECONDS", 0.01):
        notes = json.loads(quick.triage("bug.py", status=1).stdout)["notes"]
    assert [note.partition(":")[0] for note in notes if "changes" in note] == [
        "Its output changes between toy 2.0 and 3.0"
    ]
