"""Real processes that end, crash, hang, or only look as if they do."""

import os
import subprocess
import sys

import psutil
import pytest

from harness.model.errors import Inconclusive
from harness.model.repros import Repro
from harness.probe import budget, sampling
from harness.probe.launch import Trial
from harness.probe.supervisor import supervise
from harness.probe.verdict import judge
from tests.support.wheels import ABORT, DEADLOCK, SEGFAULT

PRELUDE = "import atexit, ctypes, os, signal, subprocess, sys, threading, time\n"


def run(code, seconds=30, memory=10**9, **options):
    repro = Repro("case", "case.py", PRELUDE + code, "")
    evidence = supervise(Trial(repro, sys.executable, seconds, memory), **{"want_stack": False, **options})
    return judge(evidence), evidence


def child(code):
    return f"subprocess.run([sys.executable, '-c', {code!r}]"


ENDINGS = {
    "exception": ("{}['key']", "error", "body", "KeyError: 'key'"),
    "status": ("sys.exit(7)", "error", "body", "exit status 7"),
    "status 255": ("sys.exit(255)", "error", "body", "exit status 255"),
    "status at exit": ("atexit.register(os._exit, 4)", "error", "exit", "exit status 4"),
    "abort": (ABORT, "fatal", "body", "SIGABRT"),
    "trap": ("os.kill(os.getpid(), signal.SIGTRAP)", "fatal", "body", "SIGTRAP"),
    "fatal error": ("ctypes.pythonapi.Py_FatalError(b'planted')", "fatal", "body", "Fatal Python error: planted"),
    "llvm error": ("sys.exit('LLVM ERROR: bad at 0x7f12')", "fatal", "exit", "LLVM ERROR: bad at 0x"),
    "segfault": (SEGFAULT, "segfault", "body", "SIGSEGV"),
    "bus error": ("os.kill(os.getpid(), signal.SIGBUS)", "segfault", "body", "SIGBUS"),
    "segfault at exit": ("atexit.register(ctypes.string_at, 0)", "segfault", "exit", "SIGSEGV"),
    "faulthandler": (f"import faulthandler; faulthandler.enable(); {SEGFAULT}", "segfault", "body", "SIGSEGV"),
    "passed on by python": (f"sys.exit({child(SEGFAULT)}).returncode)", "segfault", "body", "SIGSEGV"),
    "passed on by a shell": ("sys.exit(134)", "fatal", "body", "SIGABRT"),
    "forked child ends first": (f"os.fork() or sys.exit()\nos.wait(); {SEGFAULT}", "segfault", "body", "SIGSEGV"),
    "killed from outside": ("os.kill(os.getpid(), signal.SIGKILL)", "inconclusive", None, None),
    "out of memory": ("raise MemoryError", "inconclusive", None, None),
    "alarming words": ("print('Fatal Python error: x\\nPython runtime state:', file=sys.stderr)", "clean", None, None),
    "words in an error": ("sys.exit('Fatal Python error: no')", "error", "body", "Fatal Python error: no"),
    "reads stdin": ("assert sys.stdin.read() == ''", "clean", None, None),
    "closes its output": ("os.close(1); os.close(2); time.sleep(0.3); os._exit(5)", "error", "body", "exit status 5"),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_endings(name):
    code, *expected = ENDINGS[name]
    verdict, _ = run(code)
    assert [verdict.outcome, verdict.phase, verdict.signature] == expected


HOLD_GIL = """
threading.Thread(target=lambda: [0 for _ in iter(int, 1) if False], daemon=True).start()
libc, mutex = ctypes.PyDLL(None), ctypes.create_string_buffer(128)
for _ in range(2):
    libc.pthread_mutex_lock(mutex)
"""
DEADLOCKS = {
    "lock": (DEADLOCK, "body"),
    "ignores signals": (f"signal.signal(signal.SIGTERM, signal.SIG_IGN); {DEADLOCK}", "body"),
    "holds the GIL": (HOLD_GIL, "body"),
    "waits for a child": (f"{child(DEADLOCK)})", "body"),
    "polls a child": (f"{child(DEADLOCK)}, capture_output=True)", "body"),
    "reads its own pipe": ("os.read(os.pipe()[0], 1)", "body"),
    "beside a zombie": (f"os.fork() or os._exit(0)\n{DEADLOCK}", "body"),
    "atexit": ("atexit.register(threading.Event().wait)", "exit"),
    "joins a thread": ("threading.Thread(target=threading.Event().wait).start()", "exit"),
}


@pytest.mark.parametrize("name", DEADLOCKS)
def test_a_deadlock_is_proved_and_not_waited_out(name):
    code, phase = DEADLOCKS[name]
    verdict, evidence = run(code)
    assert (verdict.outcome, verdict.phase, evidence.stopped) == ("hang", phase, "deadlock")


ORPHAN = """
reader, writer = os.pipe()
if not os.fork():
    os.setsid()
    if not os.fork():
        time.sleep(1.6)
        os.write(writer, b'x')
    os._exit(0)
os.wait()
os.read(reader, 1)
"""
SLOW = {
    "sleep": "time.sleep(1.6)",
    "timed wait": "threading.Event().wait(1.6)",
    "many short waits": "for _ in range(320): threading.Event().wait(0.005)",
    "alarm": "signal.signal(signal.SIGALRM, lambda *_: os._exit(0)); signal.alarm(2); threading.Event().wait()",
    "slow exit": "atexit.register(time.sleep, 1.6)",
    "slow child": f"{child('import time; time.sleep(1.6)')}, capture_output=True)",
    "woken by an orphan": ORPHAN,
    "threads share the GIL": "def spin():\n while time.process_time() < 1.6: pass\n"
    "for _ in range(3): threading.Thread(target=spin).start()",
}


@pytest.mark.parametrize("name", SLOW)
def test_a_slow_run_is_no_hang(name):
    assert run(SLOW[name])[0].outcome == "clean"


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


def test_without_proc_the_budget_finds_hangs_and_says_so(monkeypatch):
    monkeypatch.setattr(sampling, "HAS_PROC", False)
    verdict, evidence = run(DEADLOCK, seconds=1.5)
    assert (verdict.outcome, evidence.stopped) == ("hang", "budget")
    assert "cannot be proved" in verdict.reason


def test_a_kill_for_memory_is_no_crash():
    verdict, _ = run("hoard = [b'x' * 10**7 for _ in range(40)]; time.sleep(20)", memory=10**8)
    assert verdict.outcome == "inconclusive"
    assert "--memory" in verdict.reason


def test_a_process_that_ended_after_the_sample_holds_no_memory():
    with subprocess.Popen(["true"]) as child:
        sample = sampling.Sample(0, {}, {child.pid: 10**9})
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        assert sampling.proportional_memory(sample) == 0
    assert sampling.proportional_memory(sample) == 0


def test_memory_that_children_share_counts_once():
    code = "hoard = b'x' * 10**8\nfor _ in range(8): os.fork() or (time.sleep(0.5), os._exit(0))\ntime.sleep(0.6)"
    assert run(code, memory=4 * 10**8)[0].outcome == "clean"


@pytest.mark.parametrize("ending", ["pass", DEADLOCK])
def test_no_process_outlives_its_run(ending):
    spawn = "for _ in range(100):\n pid = os.fork()\n if not pid: os.setsid(); os.fork(); time.sleep(600)\n"
    _, evidence = run(spawn + f"print(os.getcwd().split('/')[-2][::-1], flush=True)\n{ending}", seconds=2)
    scratch = evidence.stdout.strip()[::-1]
    assert scratch.startswith("repro-matrix-")
    assert not [p for p in psutil.process_iter(["cwd"]) if scratch in (p.info["cwd"] or "")]


def test_a_repro_that_kills_its_supervisor_gets_no_verdict():
    with pytest.raises(Inconclusive, match="was killed"):
        run("os.kill(os.getppid(), signal.SIGKILL); time.sleep(600)")


def test_a_flood_keeps_both_ends():
    verdict, evidence = run("print('first'); [print('x' * 99_999) for _ in range(1000)]; print('last')")
    assert verdict.outcome == "clean"
    assert evidence.stdout.startswith("first\n") and evidence.stdout.endswith("last\n")
    assert len(evidence.stdout) < 200_000


def test_the_script_runs_as_main_in_a_clean_environment(monkeypatch):
    for name in ("PYTHONPATH", "PYTHONSTARTUP", "LD_PRELOAD_NOT", "SECRET_TOKEN"):
        monkeypatch.setenv(name, "/nonexistent")
    _, evidence = run("print(__name__, sys.argv, os.listdir(), sorted(os.environ), any('hook' in p for p in sys.path))")
    assert evidence.stdout == "__main__ ['case.py'] ['case.py'] ['HOME', 'LANG', 'PATH', 'TMPDIR'] False\n"
