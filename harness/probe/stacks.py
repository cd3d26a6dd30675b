"""Native stacks, from eu-stack or gdb, as `#N function (library)` lines with no addresses."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from harness.model.records import Stack
from harness.probe.confining import terms_of
from harness.probe.launch import RunSpec, staged
from harness.system.child import CannotConfine, run

MAX_FRAMES, MAX_THREADS, MAX_PROCESSES = 60, 8, 4
ATTACH_SECONDS = 60
NO_SYMBOL = "??"
GDB = ["-nx", "-batch", "-iex", "set auto-load off", "-iex", "set print frame-arguments none"]
GDB += ["-iex", "set width 0", "-iex", "set print address on"]
GDB += ["-iex", "set demangle-style none"]  # demangling every symbol of an LLVM library takes seconds

_THREAD = re.compile(r"TID \d+:|Thread \d+ \(")
_EU_FRAME = re.compile(r"#\d+ +0x[0-9a-f]+ +(?P<function>.*?) ?- (?P<file>\S.*)")
_GDB_FRAME = re.compile(r"#\d+ +(?:0x[0-9a-f]+ in )?(?P<function>.+?) \([^()]*\)(?: from (?P<file>.+)| at \S+)?$")
_MANGLED = re.compile(r"(?<= )_Z[\w.]+(?= \()", re.ASCII)


def of_live_processes(pids: list[int]) -> Stack:
    """The stack of a hung tree that nobody traces."""
    tools = [tool for tool in ("eu-stack", "gdb") if shutil.which(tool)]
    if not tools:
        return Stack(None, "no stack: install elfutils (for eu-stack) or gdb", missing_tool="eu-stack")
    for tool in tools:
        dumps = [_attach(tool, pid) for pid in pids[:MAX_PROCESSES]]
        if any(dumps):
            return Stack(by_process(dumps), f"the hung run, by {tool}")
    return Stack(None, f"no stack: {' and '.join(tools)} could not attach; ptrace may be denied here")


def by_process(dumps: list[str]) -> str:
    titled = [f"Process {n}\n{dump}" for n, dump in enumerate(filter(None, dumps), 1)]
    return "\n\n".join(titled if len(titled) > 1 else filter(None, dumps))


def of_core(core: bytes, folder: Path) -> str:
    return _tidy(_unwound(core, folder), _EU_FRAME)


def of_crash(core: bytes, folder: Path, faults: Sequence[int]) -> str:
    """The core has one thread's states at each of its signals, oldest first, and `faults` are their addresses.

    A handler that raises its signal again runs on top of the fault, which is what matters. An earlier fault that is
    no longer on the stack was survived.
    """
    states = _THREAD.split(_unwound(core, folder))[1:]
    if len(states) != len(faults):
        return ""
    unhandled = (state for state, fault in zip(states, faults, strict=True) if f" {fault:#018x} " in states[-1])
    return _tidy(next(unhandled, states[-1]), _EU_FRAME)


def _unwound(core: bytes, folder: Path) -> str:
    if not shutil.which("eu-stack"):
        return ""
    (folder / "core").unlink(missing_ok=True)  # the run could write here, and may have left a link
    with (folder / "core").open("xb") as file:
        file.write(core)
    return _ask(["eu-stack", "-m", "-n", str(MAX_FRAMES), f"--core={folder / 'core'}"])


def _attach(tool: str, pid: int) -> str:
    if tool == "gdb":
        command = ["gdb", *GDB, "-p", str(pid), "-ex", f"thread apply all -ascending bt {MAX_FRAMES}"]
    else:
        command = ["eu-stack", "-m", "-n", str(MAX_FRAMES), "-p", str(pid)]
    output = _ask(command)
    return _tidy(_demangled(output), _GDB_FRAME) if tool == "gdb" else _tidy(output, _EU_FRAME)


def _ask(command: list[str]) -> str:
    """With no DEBUGINFOD_URLS in their environment, neither tool asks a server for symbols."""
    return run(command, {"PATH": os.environ.get("PATH", os.defpath)}, ATTACH_SECONDS).stdout


def _as_options(steps: list[str]) -> list[str]:
    return [word for step in steps for word in ("-ex", step)]


def _demangled(backtrace: str) -> str:
    names = sorted(set(_MANGLED.findall(backtrace)))[: MAX_FRAMES * MAX_THREADS]
    if not names:
        return backtrace
    steps = [step for name in names for step in (f"echo \\n{name}=", f"demangle -l c++ {name}")]
    output = _ask(["gdb", "-nx", "-batch", *_as_options(steps)])
    plain = {name: text for name, _, text in (line.partition("=") for line in output.splitlines())}
    return _MANGLED.sub(lambda found: plain.get(found[0]) or found[0], backtrace)


def of_second_run(spec: RunSpec, signal_name: str | None, *, in_child: bool) -> Stack:
    """The stack of a crash that was not caught as it happened, by running it again under gdb.

    `signal_name` is what killed the first run; None means that it reported a fatal error and exited.
    """
    gdb = shutil.which("gdb")
    if not gdb:
        return Stack(None, "no stack: install elfutils (for eu-stack) and gdb", missing_tool="gdb")
    steps = ["set disable-randomization off", "handle all nostop noprint pass", "unset environment SHELL"]
    steps += ["handle SIGSEGV SIGBUS SIGABRT SIGILL SIGFPE stop print"]
    if in_child:
        steps.append("set follow-fork-mode child")
    if not signal_name:
        steps.append("catch syscall exit_group")
    steps += ["run", "echo \\nSTOPPED\\n", f"bt {MAX_FRAMES}"]
    with staged(spec, track_phase=False) as stage:
        quiet = "set exec-wrapper /bin/sh -c 'exec \"$@\" >/dev/null 2>&1' sh"
        program = _with_interpreter(stage.command, spec.python)
        command = [gdb, *GDB, *_as_options([quiet, *steps]), "--args", *program]
        env = {**stage.env, "SHELL": "/bin/sh"}
        seconds = 2 * spec.budget + ATTACH_SECONDS
        try:
            output = run(command, env, seconds, stage.cwd, str(stage.root), confinement=terms_of(spec, stage)).stdout
        except CannotConfine as cause:
            return Stack(None, f"no stack: {cause.why}. Install elfutils (for eu-stack)", missing_tool="eu-stack")
    before, _, backtrace = output.rpartition("\nSTOPPED\n")
    stack = _tidy(_demangled(backtrace), _GDB_FRAME)
    has_same_signal = signal_name and f"signal {signal_name}" in before
    has_fatal_error = not signal_name and "Catchpoint" in before and _dying(stack)
    if stack and (has_same_signal or has_fatal_error):
        return Stack(stack, "a second run, under gdb")
    return Stack(None, "no stack: a second run under gdb did not crash the same way, or ptrace is denied here")


def _dying(stack: str) -> bool:
    """Every run reaches exit_group; one that gets there through a fatal error says so on its stack."""
    return bool(re.search("fatal|Py_ExitStatusException|Py_Initialize", stack, re.IGNORECASE))


def _with_interpreter(command: list[str], python: str) -> list[str]:
    """gdb cannot load a script, and the tools that wheels install are Python scripts."""
    with open(command[0], "rb") as tool:
        return [python, *command] if command[0] != python and tool.read(2) == b"#!" else command


def _tidy(output: str, frame: re.Pattern[str]) -> str:
    threads: list[list[str]] = [[]]
    for line in output.splitlines():
        if _THREAD.match(line):
            threads.append([])
        elif found := frame.match(line):
            library = f" ({os.path.basename(found['file'])})" if found["file"] else ""
            threads[-1].append(f"#{len(threads[-1])} {found['function'][:200] or NO_SYMBOL}{library}")
    if len(threads) > 1:
        del threads[0]  # gdb repeats one frame on attaching
    distinct = list(dict.fromkeys("\n".join(frames) for frames in threads if frames))[:MAX_THREADS]
    return "\n".join(f"Thread {number}\n{frames}" for number, frames in enumerate(distinct, 1))
