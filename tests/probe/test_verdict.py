import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model.records import OUTCOMES, Evidence
from harness.probe.passes import MARK, LastDump
from harness.probe.stacks import top_frames
from harness.probe.verdict import judge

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
    assert judge(Evidence(status, stderr=stderr)).signature == signature


def test_a_fatal_error_with_status_1_is_fatal():
    stderr = "Fatal Python error: _PyImport_Init: again\nPython runtime state: preinitialized\n"
    verdict = judge(Evidence(1, progress="teardown", stderr=stderr))
    assert (verdict.outcome, verdict.phase) == ("fatal", "exit")


@given(st.integers(-31, 255), st.text())
def test_only_status_zero_is_clean_and_every_failure_is_described(status, stderr):
    verdict = judge(Evidence(status, stderr=stderr))
    assert verdict.outcome in OUTCOMES
    assert (verdict.outcome == "clean") == (status == 0)
    assert verdict.outcome in ("clean", "inconclusive") or (verdict.phase and verdict.signature)


def test_top_frames_pass_over_waiting_and_missing_symbols():
    frames = [
        "__futex_abstimed_wait_common (libc.so.6)",
        "?? (x.so)",
        "void mlir::Op<int>::f(int) const (x.so)",
        "g.part.0 (y)",
    ]
    stack = "Thread 1\n" + "\n".join(f"#{n} {frame}" for n, frame in enumerate(frames)) + "\nThread 2\n#0 other (z)"
    assert top_frames(stack, 3) == ["mlir::Op", "g"]


@given(st.integers(1, 200), st.sampled_from([b"x.mlir:1:1: error: no\n", b"PLEASE submit\n", b"no\nPlease report\n"]))
def test_the_last_dump_is_found_however_the_stream_is_cut(size, ending):
    stream = MARK + b"A (first) //----- //\nold\n\n" + MARK + b"B (second) //----- //\nfunc {\n}\n\n" + ending
    dump = LastDump()
    for start in range(0, len(stream), size):
        dump.feed(stream[start : start + size])
    assert dump.result() == ("second", "func {\n}")
