"""Runs side by side, in this interpreter. Every fixed path lies in the test's own folder."""

import socket
import sys
from unittest.mock import Mock

import pytest

from harness.model.records import Evidence
from harness.model.repros import Repro
from harness.model.settings import Options
from harness.probe.launch import RunSpec
from harness.probe.verdict import verdict_of
from harness.runner.capacity import Capacity
from harness.runner.collisions import Attempt, Collisions, names_a_fixed_place
from harness.runner.run import Runner
from harness.system.text import Scrubber
from harness.system.threads import map_parallel


def spec_of(code, **env):
    return RunSpec(Repro("case", "case.py", "import os, socket, time\n" + code, ""), sys.executable, 30, 10**9, env=env)


def side_by_side(*specs):
    runner = Runner(Capacity(len(specs), 10**10), Options())
    runs = map_parallel(lambda spec: runner.once(spec, Scrubber({}), want_stack=False), specs, len(specs))
    return [run.verdict.outcome for run in runs]


def test_runs_that_take_a_lock_that_only_a_library_names_are_settled_alone(tmp_path):
    code = "os.mkdir(os.environ['LOCK']); time.sleep(0.3); os.rmdir(os.environ['LOCK'])"
    assert side_by_side(*[spec_of(code, LOCK=str(tmp_path / "lock"))] * 3) == ["clean"] * 3


def test_runs_that_listen_on_one_port_are_settled_alone():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    code = f"server = socket.create_server((os.environ['HOST'], {port})); time.sleep(0.3)"
    assert side_by_side(*[spec_of(code, HOST="127.0.0.1")] * 3) == ["clean"] * 3


def test_a_bad_build_does_not_pass_on_the_file_that_a_good_one_wrote(tmp_path):
    code = f"""
time.sleep(float(os.environ["DELAY"])); open({str(tmp_path / "out")!r}, "w").write(os.environ["VALUE"])
time.sleep(0.4); assert open({str(tmp_path / "out")!r}).read() == "right"
"""
    bad, good = spec_of(code, DELAY="0", VALUE="wrong"), spec_of(code, DELAY="0.2", VALUE="right")
    assert side_by_side(bad, good) == ["error", "clean"]


def test_what_an_earlier_run_left_is_hidden_and_not_removed(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").write_text("the user's")
    code = f"os.mkdir({str(tmp_path / 'a')!r}); open({str(tmp_path / 'b')!r}, 'x')"
    assert side_by_side(spec_of(code)) == ["clean"]
    assert side_by_side(spec_of(code + "; os.abort()")) == ["fatal"]
    assert (tmp_path / "b").read_text() == "the user's"


def test_runs_that_only_read_or_log_at_a_fixed_path_still_meet_and_their_failures_stand(tmp_path):
    log = tmp_path / "log"
    code = f"""
open({str(log)!r}, "a").write("x")
while "TracerPid:\\t0" in open("/proc/self/status").read() and os.path.getsize({str(log)!r}) < 2:
    time.sleep(0.01)
raise ValueError
"""
    assert side_by_side(spec_of(code), spec_of(code)) == ["error"] * 2 and log.read_text() == "xx"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("open('/tmp/x', 'w')", True),
        ("tool -o=/tmp/x", True),
        ("Path('/tmp') / 'x'", True),
        ("open('/dev/shm/x')", True),
        ("serve('localhost', 80)", True),
        ("#!/usr/bin/env python\ntool -o /dev/null ./tmp/x a/tmp $HOME/tmp %t/tmp https://example.org/tmp", False),
        ("x = a /b // c", False),
    ],
)
def test_a_fixed_place_is_told_from_other_text(text, names):
    assert names_a_fixed_place(spec_of(text)) is names


def test_a_spin_is_watched_for_collisions_only_for_about_as_long_as_clean_runs_take():
    budgets = []

    def attempt(spec, want_stack, alone):
        budgets.append(spec.budget)
        evidence = Evidence(stopped="budget") if spec.env else Evidence(status=0, quiet_seconds=0.9)
        return Attempt(verdict_of(evidence), evidence, Mock(overlapped=True, in_turn=False))

    collisions = Collisions(Capacity(2, 10**10), attempt)
    outcomes = [collisions.run(spec, False).verdict.outcome for spec in (spec_of(""), spec_of("", SPIN="1"))]
    assert (outcomes, budgets) == (["clean", "hang"], [30, 30, 4])
