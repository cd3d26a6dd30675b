import os
import subprocess
import sys

import pytest

from harness.probe import budget
from tests.support.probing import run


@pytest.mark.parametrize("code", ["while True: pass", "time.sleep(600)", "while True: os.write(2, b'x' * 65536)"])
def test_the_budget_ends_what_cannot_be_proved(code):
    verdict, evidence = run(code, seconds=0.7)
    assert (verdict.outcome, evidence.stopped) == ("hang", "budget")
    assert len(evidence.stderr) < 200_000


def test_a_starved_run_is_not_charged_for_waiting():
    pin = f"import os; os.sched_setaffinity(0, {{{min(os.sched_getaffinity(0))}}})\n"
    hog = [sys.executable, "-c", pin + "print(flush=True)\nwhile True: pass"]
    # In sessions of their own, since the kernel may share a core between sessions first.
    hogs = [subprocess.Popen(hog, stdout=subprocess.PIPE, start_new_session=True) for _ in range(4)]
    try:
        for hog in hogs:
            hog.stdout.readline()
        verdict, evidence = run(pin + "while time.process_time() < 0.6: pass", seconds=1.2)
    finally:
        for hog in hogs:
            hog.kill()
            hog.communicate()
    assert verdict.outcome == "clean"
    assert evidence.seconds > 1.2


def test_the_wall_cap_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(budget, "wall_cap", lambda _: 3)
    verdict, evidence = run("os.kill(os.getpid(), signal.SIGSTOP)", seconds=1)
    assert (verdict.outcome, evidence.stopped) == ("inconclusive", "wall")
