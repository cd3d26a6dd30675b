"""Reads native stacks, and knows which of their frames say nothing about a bug.

It reads the stacks that records keep (`#3 function (library)`), and those that people paste from gdb, lldb, a sanitizer
or LLVM's crash handler. The page's search.js reads a pasted frame in the same way, with the patterns given here, so
these keep to what Python and JavaScript read alike.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

# A frame's number, then perhaps its address and lldb's name for its library, and then the rest.
FRAME_LINE = r"^ *(?:frame )?#(\d{1,9}):? +(?:0x[0-9a-f]+ *)?(?:in +)?(?:[^ `]+`)?(.*)"
# What debuggers put after a function: its source file, its library's path or an offset.
LOCATION = r" (?:at |from |\+ \d|\.{0,2}/).*|(?:^| )[^ ()]+:\d+ *$"
TEMPLATE_ARGUMENTS = r"<[^<>]*>"

# The one list of noise, in three tiers. Each use of a stack passes over one tier more than the use before it.
#
# A signature passes over waiting and dying alone. It has only two frames to name a crash by, and a crash inside the
# interpreter has no others. Signatures are stored, so a change to this tier needs a new REVISION of the verdict.
_WAITING_OR_DYING = (
    r"\?\?|$|PyCOND_|_*(GI_)?_*(futex|do_futex|pthread_|lll_|sem_|new_sem|libc_|syscall|internal_syscall"
    r"|raise|kill$|abort|assert_fail|restore_rt|run_exit_handlers|exit$)"
)
# A stack that is shown to a reader also leaves out what every Python process has on it, and names that stayed mangled.
_ROUTINE = (
    r"_Z[A-Z]|_*(GI_)?_*(clone|start$|start_thread|wait4|os_waitpid|fatal_error|llvm::sys::|SignalHandler"
    r"|PyEval_(Eval|Vector)|PyRun_|run_mod|run_eval|pyrun_|pymain_|Py_(RunMain|BytesMain|X?DECREF)"
    r"|PyObject_(Vectorcall|Call|MakeTpCall))|\w+_vectorcall"
)
# Comparing the stacks of two bugs also leaves out the glue between Python, C++, threads and passes. It shows a reader
# how the code was reached, but unrelated bugs share it.
_GLUE = (
    r"_*(GI_)?_*(assert_|main$|wait|os_wait|ffi_|ctypes_|call_|std::|cfunction_|method_|slot_|vectorcall|do_call"
    r"|function_code|thread_run|t_bootstrap|pythread_|execute_native_thread|Py(Run|CFunc|Vectorcall|Function)"
    r"|PyObject_FastCall|pybind11::|nanobind::)"
    r"|.*(SignalHandler|report_fatal_error|unreachable_internal|function_ref|ThreadPool|PassAdaptor|PassManager::runP)"
)
SHARED_BY_BUGS = f"^(?:{_WAITING_OR_DYING}|{_ROUTINE}|{_GLUE})"

_IS_WAITING_OR_DYING = re.compile(_WAITING_OR_DYING)
_IS_ROUTINE = re.compile(f"{_WAITING_OR_DYING}|{_ROUTINE}")
_IS_SHARED_BY_BUGS = re.compile(SHARED_BY_BUGS)
_FRAME_LINE = re.compile(FRAME_LINE, re.ASCII)
_LIBRARY = re.compile(r" \(([^()=]+)\)$")
_SYSTEM_LIBRARY = re.compile(r"(libc|libm|libpthread|libstdc\+\+|libgcc_s|ld-linux.*)\.so")
_INTERPRETER = re.compile(r"(lib)?python\d")


@dataclass(frozen=True)
class NativeFrame:
    """One line of a native stack.

    For `#3 void mlir::Op<int>::erase(bool) (libIR.so)`, `declaration` is `void mlir::Op<int>::erase(bool)`, `function`
    is `mlir::Op<int>::erase`, and `name` is `mlir::Op::erase`. A frame whose function is unknown has no name, or `??`.
    """

    number: int
    declaration: str
    function: str
    name: str
    library: str

    @property
    def is_waiting_or_dying(self) -> bool:
        return bool(_IS_WAITING_OR_DYING.match(self.name))

    @property
    def is_routine(self) -> bool:
        """Whether it is waiting or dying, or else starting or running the interpreter."""
        return bool(_IS_ROUTINE.match(self.name))

    @property
    def is_shared_by_bugs(self) -> bool:
        """Whether it is routine, or else the glue that any call into a package goes through."""
        return bool(_IS_SHARED_BY_BUGS.match(self.name))

    # A search of a package's commits goes by library, not by name: any function of the package may have been changed.

    @property
    def is_in_system_library(self) -> bool:
        return bool(_SYSTEM_LIBRARY.match(self.library))

    @property
    def is_in_interpreter(self) -> bool:
        return bool(_INTERPRETER.match(self.library))


@lru_cache(maxsize=20_000)
def parse_frame(line: str) -> NativeFrame | None:
    """None for a line that is no frame."""
    found = _FRAME_LINE.match(line)
    if not found:
        return None
    text = found[2].replace("(anonymous namespace)::", "")
    library = _LIBRARY.search(text)
    declaration = re.sub(LOCATION, "", text[: library.start()] if library else text)
    function = _function_in(declaration)
    return NativeFrame(int(found[1]), declaration, function, _name_of(function), library[1] if library else "")


def threads_in(text: str) -> list[list[NativeFrame]]:
    """Each stack in a text, innermost frame first. Tools title their threads differently, but all count from 0."""
    threads: list[list[NativeFrame]] = []
    for line in text.splitlines():
        frame = parse_frame(line)
        if frame is None:
            continue
        if frame.number == 0 or not threads:
            threads.append([])
        threads[-1].append(frame)
    return threads


def first_thread(stack: str) -> list[NativeFrame]:
    """In a stored stack, this is the thread that crashed, or the main thread of a run that hung."""
    threads = threads_in(stack)
    return threads[0] if threads else []


def top_frames(stack: str, count: int = 2) -> list[str]:
    """The innermost functions that a failure is named by, as in `SIGSEGV in a < b`."""
    names = [_signature_name(frame) for frame in first_thread(stack) if not frame.is_waiting_or_dying]
    return list(dict.fromkeys(names))[:count]


def _signature_name(frame: NativeFrame) -> str:
    """It stops at the first template argument, since a stored frame may be cut off anywhere after that."""
    if frame.declaration.startswith("<"):  # Rust's `<Type as Trait>::method` has nothing before it
        return frame.declaration.partition("@")[0]
    return re.split(r"[<.@]", frame.function)[0]


def _function_in(declaration: str) -> str:
    """What stands between the return type and the parameters. Either may hold templates, with spaces and brackets."""
    depth = 0
    words = [""]
    for character in declaration:
        if depth == 0 and character == "(":
            break
        if character == "<":
            depth += 1
        elif character == ">" and depth > 0:
            depth -= 1
        if depth == 0 and character == " ":
            words.append("")
        else:
            words[-1] += character
    function = next((word for word in reversed(words) if word), "")
    is_cut_off_return_type = depth > 0 and function.startswith("std::enable_if")
    return "" if is_cut_off_return_type else function


def _name_of(function: str) -> str:
    """With no template arguments, and no suffix from the compiler (`.part.0`) or the linker (`@GLIBC_2.34`)."""
    name, removed = function, 1
    while removed:
        name, removed = re.subn(TEMPLATE_ARGUMENTS, "", name)
    return re.split(r"[<.@]", name)[0]
