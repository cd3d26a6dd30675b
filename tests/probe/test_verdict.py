import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.config.kinds.pytest import RULES
from harness.model.records import OUTCOMES, Evidence
from harness.model.repros import Rules
from harness.probe.verdict import verdict_of
from tests.support.probing import child, run
from tests.support.wheels import ABORT, SEGFAULT

TRACEBACK = 'Traceback (most recent call last):\n  File "{0}", line {1}, in <module>\n    f()\nOSError: no {0} at {2}\n'


@pytest.mark.parametrize(
    ("status", "stderr", "signature"),
    [
        (1, TRACEBACK.format("/a/b.py", 3, "0x7f00"), "OSError: no <path> at 0x"),
        (1, TRACEBACK.format("<env>/lib/c.py", 99, "0x55aa"), "OSError: no <path> at 0x"),
        (1, TRACEBACK.format("x", 1, 1) + "\nDuring handling:\n\n" + TRACEBACK.format("y", 1, 2), "OSError: no y at 2"),
        (
            1,
            "a.mlir:8:8: error: failed to legalize 'x'\n  %0 = x\na.mlir:1:1: note: here\n",
            "error: failed to legalize 'x'",
        ),
        (-6, 'python: /src/IR.cpp:12: void f(): Assertion `ok && "no"\' failed.\n', 'Assertion `ok && "no"\' failed.'),
        (
            -6,
            "terminate called after throwing an instance of 'E'\n  what():  x\n",
            "terminate called after throwing an instance of 'E' what(): x",
        ),
        (251, "", "SIGTRAP"),
        (251, "PLEASE submit a bug report\nStack dump:\n", "SIGTRAP"),
        (251, "cannot iterate\nPlease report issues to us\nStack dump:\n", "cannot iterate"),
        (245, "unrelated\nPlease report issues to us\nStack dump:\n", "SIGSEGV"),
    ],
)
def test_signatures_leave_out_paths_addresses_and_lines(status, stderr, signature):
    assert verdict_of(Evidence(status, stderr=stderr)).signature == signature


def test_a_fatal_error_with_status_1_is_fatal():
    stderr = "Fatal Python error: _PyImport_Init: again\nPython runtime state: preinitialized\n"
    verdict = verdict_of(Evidence(1, progress="teardown", stderr=stderr))
    assert (verdict.outcome, verdict.phase) == ("fatal", "exit")


@given(st.integers(-31, 255), st.text())
def test_only_status_zero_is_clean_and_every_failure_is_described(status, stderr):
    verdict = verdict_of(Evidence(status, stderr=stderr))
    assert verdict.outcome in OUTCOMES
    assert (verdict.outcome == "clean") == (status == 0)
    assert verdict.outcome in ("clean", "inconclusive") or (verdict.phase and verdict.signature)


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
    "wrapped in an exception": (f"{child(SEGFAULT)}, check=True)", "segfault", "body", "SIGSEGV"),
    "passed on by a shell": ("sys.exit(134)", "fatal", "body", "SIGABRT"),
    "forked child ends first": (f"os.fork() or sys.exit()\nos.wait(); {SEGFAULT}", "segfault", "body", "SIGSEGV"),
    "killed from outside": ("os.kill(os.getpid(), signal.SIGKILL)", "inconclusive", None, None),
    "out of memory": ("raise MemoryError", "inconclusive", None, None),
    "memory in a name": ("class NoMemoryError(Exception): pass\nraise NoMemoryError", "error", "body", "NoMemoryError"),
    "memory in a message": (
        "raise ValueError('Disk quota exceeded')",
        "error",
        "body",
        "ValueError: Disk quota exceeded",
    ),
    "memory before a crash": (f"print('MemoryError', file=sys.stderr); {SEGFAULT}", "segfault", "body", "SIGSEGV"),
    "its own interrupt": ("raise KeyboardInterrupt", "error", "body", "KeyboardInterrupt"),
    "another's interrupt": (
        "subprocess.Popen(['sh', '-c', 'sleep 1; kill -INT $PPID'])\ntime.sleep(20)",
        "inconclusive",
        None,
        None,
    ),
    "streams replaced": ("sys.stdout = sys.stderr = None; atexit.register(os.abort)", "fatal", "exit", "SIGABRT"),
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


@pytest.mark.parametrize(
    "after",
    [
        'Fatal Python error: Aborted\n\nCurrent thread 0x7f:\n  File "<frozen runpy>", line 1\n',
        "PLEASE submit a bug report\nStack dump:\n #0 0x7f abort\n",
        "run.sh: line 2: 4711 Aborted                 (core dumped) python -c 'import toy'\n",
    ],
)
@pytest.mark.parametrize("words", ["", "the arena is gone\n"])
def test_last_words_are_the_programs_own(words, after):
    verdict = verdict_of(Evidence(-6, stderr=words + after, stdout="..", tests=("passed", "started")), RULES)
    assert verdict.detail == f"SIGABRT {words}".strip()


@pytest.mark.parametrize(
    ("stderr", "obstacle"),
    [("<env>/bin/python: No module named pytest\n", "not installed"), (TRACEBACK.format("/a/b.py", 1, 1), "no test")],
)
def test_a_pytest_that_is_missing_or_cannot_start_gives_no_verdict(stderr, obstacle):
    verdict = verdict_of(Evidence(1, stderr=stderr), RULES)
    assert (verdict.outcome, verdict.obstacle) == ("unavailable", obstacle)


@pytest.mark.parametrize(("status", "outcome"), [(0, "unavailable"), (1, "error")])
def test_skipped_tests_in_a_shell_hide_no_other_steps_failure(status, outcome):
    assert verdict_of(Evidence(status, tests=("skipped", "started")), Rules(shell=True)).outcome == outcome


def test_pytests_tally_is_no_signature():
    evidence = Evidence(1, stdout="FAILED t.py::test_it - Failed: no\n1 failed, 2 passed in 0.03s\n", tests=("failed",))
    assert verdict_of(evidence, RULES).signature.endswith("Failed: no")


def test_a_compilers_warning_is_not_why_a_later_step_failed():
    warning = "a.mlir:1:1: warning: while creating CPU target:\nDefaulting to a generic CPU.\n\nfunc.func @f() {\n^\n"
    evidence = Evidence(status=1, stdout="[FAILED] result[0]: 2 is not 1\n", stderr=warning)
    assert verdict_of(evidence).signature == "[FAILED] result[0]: 2 is not 1"
