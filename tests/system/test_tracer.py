import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from harness.system import keepers
from harness.system.child import Child


def traced(code, on_failure=lambda *_: None):
    return Child([sys.executable, "-c", f"import os, signal, sys, threading, time\n{code}"], {}, on_failure=on_failure)


def state(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(")")[2].split()[0]


def until(child, condition):
    while not condition():
        assert child.wait(0.01) is None


def test_signals_and_job_control_work_as_without_a_tracer():
    code = (
        "signal.signal(signal.SIGABRT, lambda *_: print('handled', flush=True)); os.kill(os.getpid(), signal.SIGABRT)"
    )
    with traced(f"{code}; os.kill(os.getpid(), signal.SIGSTOP); print('continued')") as child:
        until(child, lambda: child.stdout.total)
        assert child.traced and child.wait(0.5) is None and child.stdout.text.strip() == "handled"
        while child.wait(0.05) is None:
            os.kill(child.pid, signal.SIGCONT)
        assert (child.status, child.stdout.text.split(), child.overtaken) == (0, ["handled", "continued"], {})


def test_a_crash_counts_though_another_thread_exits_while_it_waits_for_the_tracer(tmp_path):
    code = f"""
def after(name, action):
    while not os.path.exists({str(tmp_path)!r} + name): time.sleep(0.01)
    action()
thread = threading.Thread(target=after, args=("/abort", __import__("ctypes").CDLL(None).abort)); thread.start()
print(thread.native_id, flush=True)
after("/exit", lambda: os._exit(0))
"""
    failures = []
    with traced(code, lambda status, states: failures.append((status, states[-1].tid))) as child:
        until(child, lambda: child.stdout.text.endswith("\n"))
        tid = int(child.stdout.text)
        time.sleep(0.2)
        os.kill(child.keeper.pid, signal.SIGSTOP)
        until(child, lambda: state(child.keeper.pid) == "T")
        for name, stops in (("abort", tid), ("exit", child.pid)):
            (tmp_path / name).touch()
            until(child, lambda stops=stops: state(stops) == "t")
        os.kill(child.keeper.pid, signal.SIGCONT)
        assert (child.wait(30), failures) == (-signal.SIGABRT, [(-signal.SIGABRT, tid)])


def test_nothing_is_left_when_the_harness_gives_up_on_a_process_that_is_held():
    def give_up(*_):
        raise KeyError

    with pytest.raises(KeyError), traced("os.abort()", give_up) as child:
        child.wait(30)
    assert not os.path.exists(f"/proc/{child.pid}")


def test_a_crash_has_its_registers_though_its_thread_was_killed_just_as_they_were_read(tmp_path, monkeypatch, request):
    """The moment is microseconds long, so a copy of the keeper's tracer is made to fail that first read."""
    folder = Path(keepers.KEEPER_FOLDER)
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    lose_first = "_read, _lost = registers, ['']\nregisters = lambda tid: _lost.pop() if _lost else _read(tid)\n"
    (tmp_path / "tracer.py").write_text((folder / "tracer.py").read_text() + lose_first)
    monkeypatch.setattr(keepers, "KEEPER_FOLDER", str(tmp_path))
    keepers.stop_server()
    request.addfinalizer(keepers.stop_server)
    failures = []
    with traced("os.abort()", lambda status, states: failures.append((status, len(states)))) as child:
        assert (child.wait(30), failures) == (-signal.SIGABRT, [(-signal.SIGABRT, 1)])
