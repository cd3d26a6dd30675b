from harness.report.stacks import native_excerpt, python_excerpt

NATIVE = """Thread 1
#0 __futex_abstimed_wait_common (libc.so.6)
#1 take_gil (libpython3.11.so.1.0)
#2 ?? (_mlir.so)
#3 void std::_Counted<mlir::Blobs, std::allocator<mlir::Blobs>, (Policy)2>::_M_dispose(int) (libCAPI.so)
#4 _PyEval_EvalFrameDefault
#5 Py_FinalizeEx
#6 _start (python3.11)
Thread 2
#0 blas_thread_server (libblas.so)
#1 start_thread (libc.so.6)"""


def test_native_frames_lose_the_routine_ones_and_idle_threads():
    assert native_excerpt(NATIVE).splitlines() == [
        "Native:",
        "  #1 take_gil",
        "  #3 std::_Counted<mlir::Blobs>::_M_dispose",
        "  #5 Py_FinalizeEx",
    ]


def test_a_deep_stack_keeps_its_two_ends():
    lines = native_excerpt("Thread 1\n" + "\n".join(f"#{n} f{n} (lib.so)" for n in range(60))).splitlines()
    assert (len(lines), lines[1], lines[-2:]) == (9, "  #0 f0", ["  ...", "  #59 f59"])


def test_python_frames_reach_the_repros_own_line_however_deep_it_lies():
    inner = [f'  File "<env>/lib/site-packages/toy/m.py", line {n} in f{n}' for n in range(9)]
    stack = "\n".join(["Thread 1:", *inner, '> File "bug.py", line 2 in <module>'])
    lines = python_excerpt(stack, "bug.py", "import toy\ntoy.run()\n").splitlines()
    assert lines[1] == '  File "toy/m.py", line 0 in f0'
    assert lines[5:] == ['> File "bug.py", line 2 in <module>: toy.run()']
