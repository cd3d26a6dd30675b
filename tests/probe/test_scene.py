import shutil

import pytest

from harness.judge.frames import top_frames
from harness.probe.deadlock import CALLS
from harness.probe.sampling import Sample, Thread
from harness.probe.scene import stuck_first
from tests.support.probing import child, probe, run
from tests.support.project import PYTHON

pytestmark = pytest.mark.skipif(not shutil.which("eu-stack"), reason="needs eu-stack")
CRASH = "ctypes.string_at(0)"


def traced(code):
    return run(code, want_stack=True)


def own_lines(evidence):
    return [line for line in evidence.python_stack.splitlines() if line.startswith("> ")]


def test_a_crash_that_happens_only_once_gets_its_native_stack_and_its_python_line(project):
    code = f"import ctypes\nopen({str(project.folder / 'ran')!r}, 'x')\n{CRASH}"
    record = probe(project, code, status=1)
    assert (record["outcome"], record["stack_source"]) == ("segfault", "the run that crashed, by eu-stack")
    assert "ffi_call" in record["stack"] and '> File "case.py", line 3 in <module>' in record["python_stack"]


def test_the_thread_that_crashed_leads_and_its_signal_handler_is_left_out():
    code = f"import faulthandler; faulthandler.enable()\ndef work():\n    {CRASH}\n"
    _, evidence = traced(code + "threading.Thread(target=work).start(); time.sleep(30)")
    assert own_lines(evidence) == ['> File "case.py", line 4 in work', '> File "case.py", line 5 in <module>']
    assert "crashed" in evidence.python_stack.splitlines()[0]
    assert "ffi_call" in evidence.stack.frames and "raise" not in evidence.stack.frames


def test_a_native_child_gives_its_own_stack_and_the_line_that_started_it():
    verdict, evidence = traced("subprocess.run(['sh', '-c', 'kill -ABRT $$'], check=True)")
    assert verdict.outcome == "fatal" and "#0 kill " in evidence.stack.frames
    assert own_lines(evidence) == ['> File "case.py", line 2 in <module>']


def test_a_crash_that_was_survived_lends_no_stack_to_a_later_failure():
    survived = child(f"import ctypes; {CRASH}") + ")\n"
    assert traced(survived + "sys.exit(3)")[1].stack is None
    _, evidence = traced(survived + "import faulthandler; faulthandler._sigsegv()")
    assert "ffi_call" not in evidence.stack.frames


def test_a_stack_overflow_is_unwound():
    verdict, evidence = traced("import faulthandler; faulthandler._stack_overflow()")
    assert verdict.outcome == "segfault" and evidence.stack.frames.count("\n") > 20


def test_a_fatal_error_that_only_exits_is_caught_too():
    code = "print('LLVM ERROR: planted', file=sys.stderr, flush=True)\nctypes.CDLL(None).exit(1)"
    verdict, evidence = traced(code)
    assert verdict.outcome == "fatal" and "ffi_call" in evidence.stack.frames
    assert own_lines(evidence) == ['> File "case.py", line 3 in <module>']


def test_a_hang_shows_every_thread_of_every_process():
    waits = "import threading; threading.Event().wait()"
    code = f"threading.Thread(target=lambda: {child(waits)})).start()\nthreading.Event().wait()"
    verdict, evidence = traced(code)
    assert verdict.outcome == "hang" and "Process 2" in evidence.stack.frames and top_frames(evidence.stack.frames)
    assert own_lines(evidence) == ['> File "case.py", line 3 in <module>', '> File "case.py", line 2 in <lambda>']
    assert 'File "<string>", line 1' in evidence.python_stack.partition("Process 2")[2]


def test_a_failure_names_the_installed_libraries_that_it_had_loaded():
    assert any("psutil/" in name for name in traced("import psutil; sys.exit(1)")[1].libraries)
    assert traced("import psutil")[1].libraries == ()


@pytest.mark.parametrize(
    "code",
    [
        "assert 'TracerPid:\\t0' in open('/proc/self/status').read()",
        # As a library would: the repro itself does not say that it minds.
        "if 'rPid:\\t0' not in open('/proc/self/status').read(): sys.exit('does not work under p' + 'trace')",
    ],
)
def test_a_repro_that_minds_a_tracer_runs_without_one(code):
    assert traced(code)[0].outcome == "clean"


def test_a_matrix_names_the_repros_own_line_as_each_failure_comes(project):
    project.write("bug.py", f"import ctypes\n{CRASH}\n")
    assert "bug.py:2: SIGSEGV" in project.run("matrix", "--repro=bug.py", f"--python={PYTHON}", "--no-index").stderr


@pytest.mark.parametrize(
    "stuck", [Thread(3, "R", 10**9), Thread(3, "S", 0, call=(202, 0, 0, 0, 0))], ids=["spins", "locked"]
)
def test_the_process_that_is_stuck_comes_before_those_that_wait_for_it(stuck):
    calls = {name: number for number, name in CALLS.items()}
    shell, wrapper = (Thread(pid, "S", 0, call=(calls["wait"],)) for pid in (1, 2))
    threads = {1: shell, 2: wrapper, 3: stuck, 4: Thread(4, "S", 0, call=(calls["read"],))}
    assert stuck_first([Sample(0, threads, dict.fromkeys(threads, 0))])[0] == 3
