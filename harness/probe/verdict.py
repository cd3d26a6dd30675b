"""Evidence to Verdict. Pure."""

from __future__ import annotations

import re
import signal

from harness.model.records import Evidence, Outcome, Phase, Verdict
from harness.probe.stacks import top_frames
from harness.system.text import one_line

# Part of every record's reuse key. Raise it when a change could alter a verdict.
REVISION = 1

CRASHES: dict[int, Outcome] = {
    signal.SIGSEGV: "segfault",
    signal.SIGBUS: "segfault",
    signal.SIGABRT: "fatal",
    signal.SIGTRAP: "fatal",
    signal.SIGILL: "fatal",
    signal.SIGFPE: "fatal",
}
FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGXCPU, signal.SIGXFSZ)
NO_VERDICT = {
    "wall": "the wall-clock cap passed before the budget was used: the machine is overloaded or the run was paused",
    "memory": "stopped at the memory limit; raise it with --memory",
    "processes": "stopped for starting too many processes",
}

_FATAL_PYTHON = re.compile(r"^(Fatal Python error: .*)\n(?:.*\n){0,3}?Python runtime state:", re.MULTILINE)
_LLVM_ERROR = re.compile(r"^(LLVM ERROR: .*)", re.MULTILINE)
_LAST_WORDS = re.compile(
    r"(Assertion [`'].*|Assertion failed.*|UNREACHABLE executed|terminate called .*(?:\n +what\(\):.*)?"
    r"|(?:free|malloc|realloc|munmap_chunk)\(\): .*|double free or corruption.*|corrupted .*)"
)
# A trap has no message of its own, but LLVM may print one just before its crash banner.
_BEFORE_BANNER = re.compile(r"^(\S.*)\n(?:Please report issues|PLEASE submit)", re.MULTILINE)
_EXCEPTION = re.compile(r"^(?:Traceback \(most recent call last\):| +File .*)\n(?: .*\n)*(\S.*)", re.MULTILINE)
_DIAGNOSTIC = re.compile(r"(?:^|: )(error: .*)", re.MULTILINE)
_EXHAUSTED = re.compile(
    r"^\S*MemoryError\b|^LLVM ERROR: out of memory|No space left on device|Disk quota exceeded"
    r"|Cannot allocate memory|can't start new thread",
    re.MULTILINE,
)
_NOISE = [
    (re.compile(r"(?:<\w+>|~|(?<![\w>]))(?:/[\w.+@-]+){2,}"), "<path>"),
    (re.compile(r"\b0x[0-9a-fA-F]+"), "0x"),
    (re.compile(r"(?<=[A-Za-z>\"]):\d+(:\d+)?\b|,? line \d+"), ""),
]


def crash_signal(status: int) -> int | None:
    """The crash behind a status. Shells pass a child's signal on as 128+n, and Python wrappers as 256-n."""
    return next((number for number in CRASHES if status in (-number, 128 + number, 256 - number)), None)


def judge(evidence: Evidence) -> Verdict:
    phase: Phase = "body" if evidence.progress == "body" else "exit"
    if evidence.stopped in NO_VERDICT:
        return Verdict("inconclusive", reason=NO_VERDICT[evidence.stopped])
    if evidence.stopped == "deadlock":
        reason = "proved deadlock: no thread can ever run again"
        return Verdict(
            "hang", phase, with_frames("deadlock", evidence.stack.frames if evidence.stack else None), reason
        )
    if evidence.stopped == "budget":
        blind = "" if evidence.provable else "; deadlocks cannot be proved on this machine"
        return Verdict("hang", phase, "budget ran out", f"the budget ran out{blind}")

    status = evidence.status
    assert status is not None
    if status == 0:
        return Verdict("clean")
    if -status in FROM_OUTSIDE or status in (128 + signal.SIGKILL, 256 - signal.SIGKILL):
        name = signal.Signals(-status).name if status < 0 else "SIGKILL"
        return Verdict("inconclusive", reason=f"killed by {name}, as for lack of memory or by another program")
    text = evidence.stderr
    ending = "\n".join(text.splitlines()[-3:])
    if exhausted := _EXHAUSTED.search(ending):
        return Verdict("inconclusive", reason=f"the machine ran out of a resource: {exhausted[0]}")

    declared = _FATAL_PYTHON.search(text) or _LLVM_ERROR.search(text)
    if number := crash_signal(status):
        name = signal.Signals(number).name
        words = (declared or _LAST_WORDS.search(text)) if CRASHES[number] == "fatal" else None
        if not words and number in (signal.SIGTRAP, signal.SIGILL):
            words = _BEFORE_BANNER.search(text)
        signature = normalize(words[1]) if words else name
        if status < 0:
            return Verdict(CRASHES[number], phase, signature, f"killed by {name}", name)
        return Verdict(CRASHES[number], "body", signature, f"exit status {status}: a child's {name}, passed on", name)
    ended = f"exit status {status}" if status > 0 else f"killed by signal {-status}"
    if declared:
        return Verdict("fatal", phase, normalize(declared[1]), ended)
    # An interpreter that ran all its exit handlers took its status from the script.
    cut_short = evidence.progress == "atexit" or status < 0
    return Verdict("error", phase if cut_short else "body", _error_message(evidence) or ended, ended)


def _error_message(evidence: Evidence) -> str:
    text = evidence.stderr
    exceptions = _EXCEPTION.findall(text)
    if exceptions:
        return normalize(exceptions[-1])
    if diagnostic := _DIAGNOSTIC.search(text):
        return normalize(diagnostic[1])
    return normalize(text.strip().rpartition("\n")[2])


def normalize(message: str) -> str:
    message = one_line(message[:2000])
    for noise, replacement in _NOISE:
        message = noise.sub(replacement, message)
    return message[:200]


def with_frames(signature: str, stack: str | None) -> str:
    frames = top_frames(stack or "")
    return f"{signature} in {' < '.join(frames)}" if frames else signature
