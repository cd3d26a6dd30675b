import os
import subprocess

import psutil

from harness.probe import sampling
from tests.support.probing import run
from tests.support.wheels import DEADLOCK


def test_without_proc_the_budget_finds_hangs_and_says_so(monkeypatch):
    monkeypatch.setattr(sampling, "HAS_PROC", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)  # as macOS has it
    verdict, evidence = run(DEADLOCK, seconds=1.5)
    assert (verdict.outcome, evidence.stopped) == ("hang", "budget")
    assert "cannot be proved" in verdict.reason


def test_a_process_that_ended_after_the_sample_holds_no_memory():
    with subprocess.Popen(["true"]) as child:
        sample = sampling.Sample(0, {}, {child.pid: 10**9})
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        assert sampling.proportional_memory(sample) == 0
    assert sampling.proportional_memory(sample) == 0


def test_memory_that_children_share_counts_once():
    code = "hoard = b'x' * 10**8\nfor _ in range(8): os.fork() or (time.sleep(0.5), os._exit(0))\ntime.sleep(0.6)"
    assert run(code, memory=4 * 10**8)[0].outcome == "clean"
