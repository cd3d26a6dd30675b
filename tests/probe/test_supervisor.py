"""Real processes that end, crash, hang, or only look as if they do."""

from harness.probe import supervisor
from tests.support.probing import run


def test_a_kill_for_memory_is_no_crash():
    verdict, _ = run("hoard = [b'x' * 10**7 for _ in range(40)]; time.sleep(20)", memory=10**8)
    assert verdict.outcome == "inconclusive"
    assert "--memory" in verdict.reason


def test_too_many_processes_give_no_verdict(monkeypatch):
    monkeypatch.setattr(supervisor, "MAX_PROCESSES", 10)
    verdict, evidence = run("for _ in range(4): os.fork()\ntime.sleep(600)")
    assert (verdict.outcome, evidence.stopped) == ("inconclusive", "processes")
