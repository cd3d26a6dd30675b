"""Evidence to Verdict. Pure."""

from __future__ import annotations

import re
import signal
from dataclasses import replace

from harness.judge.frames import top_frames
from harness.judge.tracebacks import Traceback, last_traceback
from harness.model.records import Evidence, Outcome, Phase, Verdict
from harness.model.repros import Rules
from harness.probe import refusals
from harness.system.text import one_line

# Part of every record's reuse key. Raise it when a change could alter a verdict.
REVISION = 3

DETAIL_CHARACTERS = 800
LAST_STATUS_OF_PYTEST = 5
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
    "slow": "stopped early: it is far past --slower-than",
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
_DIAGNOSTIC = re.compile(r"(?:^|: )(error: .*)", re.MULTILINE)
_CHILD_ENDED = re.compile(
    r"died with <Signals\.\w+: (?P<signal>\d+)>|(?i:(?:exit|error|return) ?(?:status|code)):? (?P<status>-?\d{1,3})\b"
)
_FAILED_CHECK = re.compile(
    r"error: (?:[A-Z][A-Z0-9_-]+: |Couldn't match|Matched excluded|(?:un)?expected (?:error|remark))"
)
# It ends with a line of the input and a caret under that. A later step may be what failed.
_COMPILERS_WARNING = re.compile(r"^\S+: (?:warning|note|remark): (?:.*\n){1,40}?[ ~]*\^[ ~]*$", re.MULTILINE)
_COMPLAINT = re.compile(r"\b(?:fail(?:ed|ure)?|error|mismatch)\b", re.IGNORECASE)
_NO_COMMAND = re.compile(r"(\S+: (?:command )?not found|\S+: No such file or directory|FileCheck: this check needs .*)")
_NO_MAIN_MODULE = re.compile(r"^\S*python[\d.]*t?: No module named '?(\w+)'?$", re.MULTILINE)
# Where others start to speak of a crash: faulthandler, LLVM's handler, and bash.
_OBITUARY = re.compile(
    r"Fatal Python error: (?:Aborted|Segmentation fault|Bus error|Illegal instruction|Floating.point exception)$"
    r"|^(?:Please report issues|PLEASE submit|Stack dump)|^.*: line \d+: +\d+ [A-Z]|^Aborted(?: {2}| \(core|$)",
    re.MULTILINE,
)
_CHECK_OF_LLVM = re.compile(
    r"error: (?P<directive>[A-Z][\w-]*): (?P<words>(?:expected|excluded) string|is (?:not )?on).*"
)
# FileCheck's and pytest's, which come after what went wrong.
_CLOSING_LINE = re.compile(r"^(?:FileCheck command line:.*|=* ?\d+ (?:failed|error)\b.* in [\d.]+s.*)$", re.MULTILINE)
_PASS = re.compile(r"^\d+\.\s+(Running pass '.*?')", re.MULTILINE)
_INTERRUPTS_ITSELF = re.compile(r"raise|kill|interrupt_main|^$")
_NOISE = [
    (re.compile(r"(?:<\w+>|~|(?<![\w>]))(?:/[\w.+@-]+){2,}"), "<path>"),
    (re.compile(r"\b0x[0-9a-fA-F]+"), "0x"),
    (re.compile(r"(?<=[A-Za-z>\"]):\d+(:\d+)?\b|,? line \d+"), ""),
]


def crash_signal(status: int) -> int | None:
    """The crash behind a status. Shells pass a child's signal on as 128+n, and Python wrappers as 256-n."""
    return next((number for number in CRASHES if status in (-number, 128 + number, 256 - number)), None)


def declared_fatal(text: str) -> re.Match[str] | None:
    return _FATAL_PYTHON.search(text) or _LLVM_ERROR.search(text)


def verdict_of(evidence: Evidence, rules: Rules = Rules()) -> Verdict:
    phase: Phase = "body" if evidence.progress == "body" else "exit"
    if evidence.stopped in NO_VERDICT:
        return Verdict("inconclusive", reason=NO_VERDICT[evidence.stopped])
    if evidence.stopped == "deadlock":
        signature = with_frames("deadlock", evidence.stack.frames if evidence.stack else None)
        return Verdict("hang", phase, signature, "proved deadlock: no thread can ever run again", detail="deadlock")
    if evidence.stopped == "budget":
        blind = "" if evidence.provable else "; deadlocks cannot be proved on this machine"
        signature = f"still running after {evidence.budget:g} s"
        return Verdict("hang", phase, signature, f"its time was up{blind}", detail="budget ran out")
    status = evidence.status
    assert status is not None
    verdict = _of_steps(evidence, rules) or _of_tests(evidence, rules) or _of_status(evidence, rules, status, phase)
    if verdict.outcome == "error" and evidence.accesses and evidence.accesses.refused:
        peer = one_line(min(evidence.accesses.refused))
        return Verdict("inconclusive", reason=f"the run was confined, and failed after it was kept from {peer}")
    return verdict


def _of_steps(evidence: Evidence, rules: Rules) -> Verdict | None:
    """What a shell's exit status would hide."""
    if not rules.shell or (evidence.status == 0 and not rules.any_crash):
        return None
    text, statuses = evidence.stderr, (*evidence.steps, evidence.status or 0)
    if crashed := next((status for status in statuses if status > 0 and crash_signal(status)), None):
        return _of_status(evidence, rules, crashed, "body")
    if killed := {128 + signal.SIGKILL, 256 - signal.SIGKILL}.intersection(statuses):
        return _of_status(evidence, rules, min(killed), "body")
    if {126, 127}.intersection(statuses) and (missing := _NO_COMMAND.search(text)):
        return Verdict("unavailable", reason=f"no tool: {normalize(missing[1])}", obstacle="no tool")
    traceback = last_traceback(text)
    is_refused = refusals.refusal_of_a_tool(text) or refusals.missing_module(traceback)
    if evidence.status == 0 and (is_refused or (traceback and refusals.refused_by_api(traceback))):
        refused = _of_status(evidence, rules, 1, "body")
        return replace(refused, reason="a step did not accept the repro, and the rest went on")
    return None


def _of_tests(evidence: Evidence, rules: Rules) -> Verdict | None:
    """What a test runner's exit status would hide. A crash speaks for itself."""
    status = evidence.status or 0
    if status < 0 or status > LAST_STATUS_OF_PYTEST or declared_fatal(evidence.stderr):
        return None
    why = _why_pytest_ran_none(evidence, rules) if evidence.tests or "pytest" in rules.packages else None
    if status == 0 and rules.idle_pattern in evidence.matched:
        why = "all were skipped"
    elif status in rules.idle_statuses and not last_traceback(_report(evidence, rules)):
        why = "none was collected"
    return Verdict("unavailable", reason=f"no test ran: {why}", obstacle="no test") if why else None


def _why_pytest_ran_none(evidence: Evidence, rules: Rules) -> str | None:
    """By the notes of hook/repro_matrix_pytest.py."""
    notes, traceback = evidence.tests, last_traceback(evidence.stderr)
    if "passed" in notes and evidence.status == 0:
        return None
    if "failed" in notes or _NO_MAIN_MODULE.search(evidence.stderr):
        return None
    if not notes:
        last_words = traceback.headline if traceback else evidence.stderr.strip().rpartition("\n")[2]
        return f"pytest did not start: {normalize(last_words)}"
    if "uncalled" in notes:
        return "pytest lacks a fixture or a plugin that a test needs"
    if "passed" in notes or traceback or last_traceback(evidence.stdout):  # as of a conftest.py
        return None
    if rules.shell and evidence.status not in (0, LAST_STATUS_OF_PYTEST):  # another step failed
        return None
    if evidence.status and (complaint := _DIAGNOSTIC.search(evidence.stderr)):
        return f"pytest did not start: {normalize(complaint[1])}"
    return "all were skipped" if "skipped" in notes else "none was collected"


def _report(evidence: Evidence, rules: Rules) -> str:
    """The output that says what went wrong."""
    return f"{evidence.stderr}\n{evidence.stdout}" if rules.reports_on_stdout else evidence.stderr


def _of_status(evidence: Evidence, rules: Rules, status: int, phase: Phase) -> Verdict:
    if status == 0:
        return Verdict("clean")
    text = _report(evidence, rules)
    traceback = last_traceback(text)
    if status == -signal.SIGINT and traceback and _interrupted_itself(traceback):
        return _exception(traceback, text, "body", "killed by SIGINT, after its own KeyboardInterrupt")
    if -status in FROM_OUTSIDE or status in (128 + signal.SIGKILL, 256 - signal.SIGKILL):
        name = signal.Signals(-status).name if status < 0 else "SIGKILL"
        return Verdict("inconclusive", reason=f"killed by {name}, as for lack of memory or by another program")
    number, declared = crash_signal(status), declared_fatal(text)
    # A crash is about the machine only if its own last words say so. What came before it may have been handled.
    if number or declared:
        ran_out = declared and refusals.exhausted(declared[1], None)
    else:
        ran_out = refusals.exhausted(text, traceback)
    if ran_out:
        return Verdict("inconclusive", reason=f"the machine ran out of a resource: {ran_out}")
    if number:
        return _crash(evidence, text, status, number, phase)
    if traceback and (wrapped := _wrapped_crash(traceback)):
        crash = _crash(evidence, text, status, wrapped, "body")
        return replace(crash, reason=f"a child's {crash.signal}, raised as {traceback.exception}")
    ended = f"exit status {status}" if status > 0 else f"killed by signal {-status}"
    if declared:
        return Verdict("fatal", phase, normalize(declared[1]), ended)
    # An interpreter that ran all its exit handlers took its status from the script.
    if evidence.progress != "atexit" and status > 0:
        phase = "body"
    return _exception(traceback, text, phase, ended) if traceback else _message(evidence, text, phase, ended)


def _wrapped_crash(traceback: Traceback) -> int | None:
    """The signal, if an exception reports that a child died of one."""
    found = _CHILD_ENDED.search(traceback.message)
    if not found or not refusals.is_about_a_child(traceback):
        return None
    return crash_signal(-int(found["signal"]) if found["signal"] else int(found["status"]))


def _interrupted_itself(traceback: Traceback) -> bool:
    source = traceback.frames[-1].source if traceback.frames else ""
    return traceback.exception == "KeyboardInterrupt" and bool(_INTERRUPTS_ITSELF.search(source))


def _crash(evidence: Evidence, text: str, status: int, number: int, phase: Phase) -> Verdict:
    name = signal.Signals(number).name
    own = _OBITUARY.split(evidence.stderr, maxsplit=1)[0]
    words = (
        (declared_fatal(text) or _LAST_WORDS.search(own) or _LAST_WORDS.search(text))
        if CRASHES[number] == "fatal"
        else None
    )
    if not words and number in (signal.SIGTRAP, signal.SIGILL):
        words = _BEFORE_BANNER.search(text)
    signature = normalize(words[1]) if words else name
    clues = _PASS.findall(text)[-1:]
    if not words and not clues and number == signal.SIGABRT:
        clues = own.strip().splitlines()[-1:]  # code that aborts says why just before, in words of its own
    detail = normalize(" ".join([signature, *clues]), DETAIL_CHARACTERS)
    if status < 0:
        return Verdict(CRASHES[number], phase, signature, f"killed by {name}", name, detail)
    reason = f"exit status {status}: a child's {name}, passed on"
    return Verdict(CRASHES[number], "body", signature, reason, name, detail)


def _exception(traceback: Traceback, text: str, phase: Phase, ended: str) -> Verdict:
    signature = normalize(traceback.headline)
    if tool := refusals.missing_tool(traceback):
        return Verdict("unavailable", None, signature, f"this environment has no {tool}", obstacle="no tool")
    if module := refusals.missing_module(traceback):
        reason = f"the repro imports {module}, which is not installed. Name its package with --with"
        return Verdict("unavailable", None, signature, reason, obstacle="not installed")
    # Where it was raised tells apart two errors with one message, or with none.
    places = [frame.source for frame in (traceback.own_frame, *traceback.frames[-1:]) if frame]
    detail = normalize(" at ".join([traceback.message, *dict.fromkeys(places)]), DETAIL_CHARACTERS)
    refusal = refusals.refused_by_api(traceback) or refusals.refused_by_child(text, traceback)
    return Verdict("error", phase, signature, ended, detail=detail, exception=traceback.exception, refusal=refusal)


def _message(evidence: Evidence, text: str, phase: Phase, ended: str) -> Verdict:
    if module := _NO_MAIN_MODULE.search(text):
        reason = f"the repro runs {module[1]}, which is not installed in this environment"
        return Verdict("unavailable", None, f"No module named {module[1]}", reason, obstacle="not installed")
    if refusal := refusals.refusal_of_a_tool(text):
        return Verdict("error", phase, normalize(refusal), ended, refusal=True)
    if diagnostic := _DIAGNOSTIC.search(text):
        is_check = bool(_FAILED_CHECK.match(diagnostic[1]))  # about the tool's output, and not its input
        return Verdict(
            "error", phase, normalize(_naming_its_check(diagnostic[1], text)), ended, diagnostic=not is_check
        )
    complaints = [line for line in evidence.stdout.splitlines() if _COMPLAINT.search(line)]
    said = _COMPILERS_WARNING.sub("", _CLOSING_LINE.sub("", text))
    last_words = said.strip().rpartition("\n")[2] or "".join(complaints[:1])
    return Verdict("error", phase, normalize(last_words) or ended, ended)


def _naming_its_check(message: str, text: str) -> str:
    """LLVM's FileCheck has one message for every check. These are the port's, so either gives the same signature."""
    failed, quoted = _CHECK_OF_LLVM.fullmatch(message), refusals.quoted_by_error(text)
    if not (failed and quoted):
        return message
    line, column = quoted
    pattern = line[column:].strip()
    if failed["words"] == "excluded string":
        return f"{message} ('{pattern}')"
    if failed["directive"].endswith("-LABEL"):
        return f"error: {failed['directive']}: Could not find label '{pattern}' in input"
    if failed["directive"].endswith("-DAG"):
        return f"error: {failed['directive']}: Can't find match ('{pattern}')"
    return f'error: Couldn\'t match "{pattern}".'


def normalize(message: str, limit: int = 200) -> str:
    message = one_line(message[:4000])
    for noise, replacement in _NOISE:
        message = noise.sub(replacement, message)
    return message[:limit]


def with_frames(signature: str, stack: str | None) -> str:
    frames = top_frames(stack or "")
    return f"{signature} in {' < '.join(frames)}" if frames else signature
