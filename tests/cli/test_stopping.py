"""A signal stops the command wherever it finds the main thread."""

import os
import pty
import signal
import sys
from contextlib import suppress

import pytest

from tests.support.project import eventually

WITH_OWN_COMMAND = """
import os, signal, sys, threading, time, weakref
from harness.cli import cache, main
from harness.system import child, threads

def send(*_):
    signal.raise_signal({number})

def sleep_in_a_child(*_):
    with child.scratch_folder() as folder:
        with child.Child(["sleep", "600"], os.environ, str(folder)) as sleeper:
            sleeper.wait(600)

def command(args):
    {body}
    return 0

cache.run = command
main.run()
"""
MOMENTS = {
    "in a finalizer, whose errors Python drops": "weakref.finalize(set(), send); sleep_in_a_child()",
    "in a class body, whose errors Python wraps": (
        "type('T', (), {'field': type('Field', (), {'__set_name__': send})()}); sleep_in_a_child()"
    ),
    "in a library that catches everything": "exec('try: send()\\nexcept: pass'); sleep_in_a_child()",
    "waiting for threads": "threading.Timer(0.3, os.kill, [os.getpid(), NUMBER]).start(); "
    "threads.map_parallel(sleep_in_a_child, [1, 2], 2)",
    "waiting for ever": "threading.Thread(target=send).start(); threading.Event().wait()",
    "twice": "send(); send(); sleep_in_a_child()",
}


def with_own_command(body, number):
    source = WITH_OWN_COMMAND.format(body=body.replace("NUMBER", str(int(number))), number=int(number))
    return [sys.executable, "-c", source]


def finish(process):
    try:
        return process.communicate(timeout=30)[1]
    finally:
        process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("moment", MOMENTS)
def test_a_signal_is_never_lost_and_prints_no_traceback(project, moment, number):
    process = project.start("cache", command=with_own_command(MOMENTS[moment], number))
    assert finish(process) == "\nInterrupted. What was measured is kept; run the command again to resume.\n"
    assert process.returncode == 128 + number
    eventually(lambda: not project.processes())
    assert not list(project.folder.glob("tmp/*"))


def test_a_signal_after_the_command_has_ended_prints_no_traceback(project):
    body = "sys.stdout = type('Stream', (), {'flush': send})()"
    process = project.start("cache", command=with_own_command(body, signal.SIGTERM))
    assert "Traceback" not in finish(process)
    assert process.returncode in (0, 128 + signal.SIGTERM)


def test_a_run_that_ends_after_the_signal_gives_no_result(project):
    """A batch system signals every process of a job, and a repro may answer by exiting 0."""
    body = """with child.Child(["true"], os.environ) as ended:
        ended.wait(60)
        send()
        child._stopping.wait()
        open(f"status {ended.wait(60)}", "w")"""
    process = project.start("cache", command=with_own_command(body, signal.SIGTERM))
    assert "Traceback" not in finish(process)
    assert process.returncode == 128 + signal.SIGTERM and not list(project.folder.glob("status *"))


@pytest.mark.parametrize(("before", "status"), [([], 128 + signal.SIGHUP), (["nohup"], 0)], ids=["plain", "nohup"])
def test_a_hangup_stops_it_but_not_under_nohup(project, before, status):
    body = "send(); child.pause(1)" if before else "send(); child.pause(600)"
    process = project.start("cache", command=[*before, *with_own_command(body, signal.SIGHUP)])
    finish(process)
    assert process.returncode == status


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_terminal_keeps_its_cursor(project, number):
    project.write("case.py", f"import time\nopen({str(project.folder / 'started')!r}, 'w')\ntime.sleep(600)\n")
    project.env["TERM"] = "xterm"
    screen, terminal = pty.openpty()
    words = ["matrix", "--repro", "case.py", "--python", sys.executable, *project.sources]
    process = project.start(*words, stderr=terminal)
    os.close(terminal)
    eventually((project.folder / "started").exists)
    process.send_signal(number)
    shown = b""
    with open(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux ends a terminal with an error
        while data := reader.read(4096):
            shown += data
    finish(process)
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l") >= 0
