"""A small made-up corpus with its results, and what people might ask of it."""

from harness.model.builds import Build
from harness.model.repros import Repro
from tests.support.records import record, stored

FATAL = "Fatal Python error: _PyImport_Init: global import state already initialized"
ILLEGAL = "error: failed to legalize operation 'toy.aten.{}' that was explicitly marked illegal"
INTERPRETER = ["cfunction_call", "_PyObject_MakeTpCall", "_PyEval_EvalFrameDefault", "PyEval_EvalCode", "Py_RunMain"]
WAITING = ["__futex_abstimed_wait_common", "take_gil", "PyEval_RestoreThread", "PyGILState_Ensure"]
EXITING = [*WAITING, "toy::Blob<int>::release(bool)", "toy::Context::~Context()", "toyContextDestroy", "Py_FinalizeEx"]
PRINTING = ["toy::Printer::printType(toy::Op*)", "toy::Printer::printOp()", "toyOperationPrint", *INTERPRETER]
EXIT, STALE, VIEW, FLIP = (
    "Dies at exit after lending a buffer",
    "Segfault on printing a stale handle",
    "aten.view fails to lower",
    "aten.flip gives wrong values",
)
LEND = "import toy\nmodule = toy.fx.export_and_import(toy.nn.Linear())\ntoy.Blob.get_from_buffer(module.weights)\n"
CHECK = "import toy\ngot = toy.runtime.load(toy.compile('toy.aten.{}')).main().to_host()\nassert got.tolist() == [2]\n"
FRAMES = 'Thread 1:\n  File "fx.py", line 9 in lower\n> File "lend.py", line 3 in <module>'
REPROS = [
    Repro("lend", "lend.py", LEND, "", bug=EXIT, links=("https://example.org/toy/issues/149414",),
          workarounds={"collect": "Collect first"}),
    Repro("stale", "stale.py", "op = toy.Module.parse('').first\ntoy.passes.run()\nop.dump()", "", bug=STALE),
    Repro("view", "view.mlir", "%0 = toy.aten.view %1", "", bug=VIEW),
    Repro("flip", "flip.py", CHECK.format("flip"), "", bug=FLIP),
]  # fmt: skip


def stack(functions):
    return "Thread 1\n" + "\n".join(f"#{n} {function} (libtoy.so)" for n, function in enumerate(functions))


def from_gdb(functions):
    lines = (f"#{n}  0x00007f3a{n:04x} in {f} (arg=0x55d0) at /src/lib/File.cpp:{n}1" for n, f in enumerate(functions))
    return "Thread 1 (Thread 0x7f3a (LWP 4242)):\n" + "\n".join(lines)


def dated(version, outcome, **fields):
    return record(version, outcome, released=f"2025-0{version[0]}-01T00:00:00Z", **fields)


def measure(folder):
    """Of builds 1.0 to 6.0, 3.0 is never run. Each of the others has a bug, and 5.0 has only one."""
    records = []
    for version in ("1.0", "2.0", "4.0", "5.0", "6.0"):
        failing = {
            ("lend", "3.11.7", "24"): {"outcome": "hang", "phase": "exit", "signature": "deadlock in take_gil",
                                       "stack": stack(EXITING), "installed": {"numpy": "2.0"},
                                       "python_stack": FRAMES},
            ("lend", "3.13.0", "24"): {"outcome": "fatal", "phase": "exit", "signature": FATAL},
            ("stale", "3.11.7", "456"): {"outcome": "segfault", "signature": "SIGSEGV in printType",
                                         "stack": stack(PRINTING)},
            ("view", "3.11.7", "12"): {"outcome": "error", "signature": ILLEGAL.format("view")},
            ("flip", "3.11.7", "16"): {"outcome": "error", "signature": "assert [1] == [2]"},
        }  # fmt: skip
        for (repro, python, bad), fields in failing.items():
            fields = fields if version[0] in bad else {"outcome": "clean"}
            records.append(dated(version, repro=repro, python=python, **fields))
    records.append(dated("2.0", "clean", repro="lend", workaround="collect"))
    results = stored(folder, records, REPROS)
    results.note_history("toy", [Build("toy", f"{n}.0", released=f"2025-0{n}-01T00:00:00Z") for n in range(1, 7)])
    return results


# Each query, and the bugs that it must match strongly.
STRONG = {
    "script hangs at exit after export_and_import": [EXIT],
    "the interpreter freezes on shutdown when I lend it a buffer": [EXIT],
    "toy 3.0: getFromBuffer never returns": [EXIT],
    "it worked on 1.0, but now get_from_buffer hangs at exit": [EXIT],
    "#149414": [EXIT],
    "see https://example.org/toy/issues/149414": [EXIT],
    from_gdb(["take_gil", "toyContextDestroy"]): [EXIT],
    from_gdb([*EXITING, "my_own_main"]): [EXIT],
    "\n".join(f"> {n}  libtoy.so 0x00007f3a{n:04x} {function} + 39" for n, function in enumerate(PRINTING)): [STALE],
    f"$ python /home/me/train.py --epochs 3\nloading résumé weights\r\n\x1b[31m{FATAL}\x1b[0m\nstate: x": [EXIT],
    "crash when I print a stale op": [STALE],
    f"model.mlir:12:3: {ILLEGAL.format('view')}\n  %7 = mystery": [VIEW],
    "aten_flip is incorrect since upgrading": [FLIP],
    "it doesn\u2019t crash, but aten::flip miscompiles": [FLIP],
}
# Each resembles a bug, and is not known to be it.
WEAK = {
    "Segmentation fault (core dumped)": STALE,
    "5.0": STALE,
    "incorrect result from flip": FLIP,
    "wrong results:\n```\nprint(toy.aten.flip(x))\n```\n%1 = toy.aten.flip %0": FLIP,
    "aten.flip segfaults": FLIP,
    "toy 5.0 hangs at exit after get_from_buffer": EXIT,
    "toy==5.0.1rc2 hangs at exit after get_from_buffer": EXIT,
    "tensorflow crashes when I print a stale handle": STALE,
    f"crash when I print a stale handle\n{from_gdb(['a::b', 'c::d', 'e::f'])}": STALE,
    'Timeout (0:00:05)!\nThread 0x7f (most recent call first):\n  File "/me/x.py", line 3 in export_and_import': EXIT,
    ILLEGAL.format("cumsum"): VIEW,
    from_gdb([*WAITING, "grpc::Server::callback", "grpc::Queue::next", "grpc::Pool::work"]): EXIT,
}
UNRELATED = [
    "ZeroDivisionError: division by zero",
    "ModuleNotFoundError: No module named 'yaml'",
    "ssh: connect to host port 22: Connection refused",
    "CUDA error",
    "a.mlir:7:14: warning: a stale handle\nmay crash when printing\n  %0 = x\n  ^",
    "9.0",
    "149415",
    "the of and",
    "constructor __proto__",
    from_gdb(["PyArray_Sort", "array_sort", *INTERPRETER]),
    "x" * 100_000,
]
