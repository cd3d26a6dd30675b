from tests.support.wheels import ABORT, CLEAN, RAISE, SEGFAULT, make_history, make_wheel


def test_an_edge_that_does_not_exist_is_open(project):
    make_history(project.wheels, [RAISE, ABORT, ABORT])
    older, newer = project.bisect("--bad", "3.0")["changes"]
    assert (older["good"], older["bad"], older["untested"]) == (None, "2.0", ["1.0"])
    assert "ValueError: planted" in older["reason"]
    assert (newer["good"], newer["reason"]) == (None, "3.0 is the newest build there is")


def test_skips_that_hide_the_culprit_give_an_interval(project):
    make_history(project.wheels, [CLEAN, CLEAN, SEGFAULT, RAISE, ABORT, ABORT])
    make_wheel(project.wheels, "4.5", tag="cp27-cp27m-win32")
    make_wheel(project.wheels, "4.6", requires=["absent"])
    (change,) = project.bisect("--good", "1.0", "--bad", "6.0")["changes"]
    assert (change["good"], change["bad"], change["untested"]) == ("2.0", "5.0", ["3.0", "4.0", "4.5", "4.6"])


def test_a_signature_that_drifts_is_reported_and_not_skipped(project):
    make_history(project.wheels, [CLEAN, ABORT, "import ctypes; ctypes.pythonapi.Py_FatalError(b'new')"])
    (change,) = project.bisect("--good", "1.0", "--bad", "3.0")["changes"]
    assert change["bad"] == "2.0"
    assert any("signature drifts" in note for note in change["notes"])


def test_a_confidence_that_was_not_reached_is_said(project):
    make_history(project.wheels, ["import time; time.sleep(0.1)", ABORT])
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--flaky", "--time-limit", "0.1", status=1)
    assert answer["changes"][0]["confidence"] < 0.99
    assert "NOT reached" in answer["answer"]
