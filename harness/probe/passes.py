"""The last pass that an MLIR tool started, and the IR that it was given."""

from __future__ import annotations

import re
from dataclasses import replace

from harness.probe.launch import Trial
from harness.probe.supervisor import supervise
from harness.probe.verdict import verdict_of

FLAGS = ("--mlir-disable-threading", "--mlir-print-ir-before-all")
MAX_IR_BYTES = 100_000
MARK = b"// -----// IR Dump Before "
FAILED = b"error: the compiler failed"  # no longer than MARK

_NAME = re.compile(r"\(([\w.-]+)\)|: ([\w.-]+)")
_AFTER_IR = re.compile(
    r"^(?:\S+: (?:error|warning|note|remark): |error: |Please report|PLEASE submit|Stack dump|LLVM ERROR"
    r"|\S+: .*Assertion |UNREACHABLE"
    r"|(?<=\n\n).*\n(?:Please report|PLEASE submit))",  # a message just before the crash banner
    re.MULTILINE,
)


class LastDump:
    """Follows a stream of any length, keeping only the start of the latest dump."""

    def __init__(self) -> None:
        self._dump: bytes | None = None
        self._carry = b""
        self.failed = False

    def feed(self, data: bytes) -> None:
        if self.failed:
            return
        if (end := (self._carry + data).find(FAILED)) >= 0:
            self.failed, data = True, data[: max(0, end + len(FAILED) - len(self._carry))]
        joined = self._carry + data  # a mark may straddle two reads
        self._carry = joined[1 - len(MARK) :]
        if (start := joined.rfind(MARK)) >= 0:
            self._dump = joined[start + len(MARK) :][:MAX_IR_BYTES]
        elif self._dump is not None:
            self._dump += data[: MAX_IR_BYTES - len(self._dump)]

    def result(self) -> tuple[str | None, str | None]:
        if self._dump is None:
            return None, None
        title, _, rest = self._dump.decode(errors="replace").partition("\n")
        named = _NAME.search(title)
        ir = _AFTER_IR.split(rest, maxsplit=1)[0]
        cut = "\n// [... cut ...]" if ir == rest and len(self._dump) == MAX_IR_BYTES else ""
        return (named[1] or named[2] if named else title.partition(" ")[0]), ir.strip() + cut


def last_pass(trial: Trial, outcome: str) -> tuple[str | None, str | None]:
    """Runs the repro again with IR printing. Gives nothing unless that run also ends in `outcome`."""
    repro, dump = trial.repro, LastDump()
    given = " ".join(repro.command) + (repro.source if repro.form == "shell" else "")
    flags = [flag for flag in FLAGS if flag.lstrip("-") not in given]
    if repro.rules.shell:
        verbose = replace(trial, prelude=_wrappers(repro.compilers, flags))
    else:
        verbose = replace(trial, repro=replace(repro, command=(*repro.command, *flags)))
    evidence = supervise(verbose, want_stack=False, on_stderr=dump.feed)
    # Of several steps, a pass matters only if its compiler is the one that failed.
    blamed = not repro.rules.shell or dump.failed or outcome == "hang"
    return dump.result() if blamed and verdict_of(evidence, repro.rules).outcome == outcome else (None, None)


def _wrappers(compilers: tuple[str, ...], flags: list[str]) -> str:
    """Functions in the compilers' names, whose dumps go to our stderr wherever the script sends theirs."""
    report = f"{{ local status=$?; printf '\\n%s\\n' '{FAILED.decode()}' >&19; return $status; }}"
    functions = (f'{tool}() {{ command {tool} "$@" {" ".join(flags)} 2>&19 || {report}; }}\n' for tool in compilers)
    return "exec 19>&2\n" + "".join(functions)
