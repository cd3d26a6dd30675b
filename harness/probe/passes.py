"""What a further run, with IR printing, says of an MLIR tool: the pass that it failed in, or that it began none."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from harness.model.records import Evidence, Verdict
from harness.probe import refusals
from harness.probe.launch import RunSpec
from harness.probe.supervisor import supervise
from harness.probe.verdict import verdict_of

FLAGS = ("--mlir-disable-threading", "--mlir-print-ir-before-all")
AFTER_FLAG = "--mlir-print-ir-after-all"
MAX_IR_BYTES = 100_000
MARK = b"// -----// IR Dump Before "
# None of these is longer than MARK. The last two are printed by `_wrappers`.
AFTER = b"// -----// IR Dump After "
FAILED = b"error: the compiler failed"
FINISHED = b"// the compiler finished"

_NAME = re.compile(r"\(([\w.-]+)\)|: ([\w.-]+)")
_AFTER_IR = re.compile(
    r"^(?:\S+: (?:error|warning|note|remark): |error: |Please report|PLEASE submit|Stack dump|LLVM ERROR"
    r"|\S+: .*Assertion |UNREACHABLE"
    r"|(?<=\n\n).*\n(?:Please report|PLEASE submit))",  # a message just before the crash banner
    re.MULTILINE,
)


class LastDump:
    """Follows a stream of any length, keeping only the start of the latest dump, until one of `ends` voids it.

    `marks` grows whenever a pass begins or ends.
    """

    def __init__(self, ends: tuple[bytes, ...] = (FINISHED,)) -> None:
        self._ends = ends
        self._dump: bytes | None = None
        self._carry = b""
        self.failed = False
        self.marks = 0

    def feed(self, data: bytes) -> None:
        if self.failed:
            return
        if (end := (self._carry + data).find(FAILED)) >= 0:
            self.failed, data = True, data[: max(0, end + len(FAILED) - len(self._carry))]
        joined = self._carry + data  # a mark may straddle two reads
        start, mark = max((joined.rfind(mark), mark) for mark in (MARK, *self._ends))
        if start >= 0:
            self.marks += 1
            joined = joined[start + len(mark) :]
            self._dump = joined[:MAX_IR_BYTES] if mark == MARK else None
        elif self._dump is not None:
            self._dump += data[: MAX_IR_BYTES - len(self._dump)]
        self._carry = joined[1 - len(MARK) :]

    def result(self) -> tuple[str | None, str | None]:
        if self._dump is None:
            return None, None
        title, _, rest = self._dump.decode(errors="replace").partition("\n")
        ir = _AFTER_IR.split(rest, maxsplit=1)[0]
        cut = "\n// [... cut ...]" if ir == rest and len(self._dump) == MAX_IR_BYTES else ""
        return name_in(title), ir.strip() + cut


def name_in(title: str) -> str:
    """The pass's argument, from what follows "IR Dump Before" or "After". A pass that has none goes by its class."""
    named = _NAME.search(title.partition(" ('")[0])
    return named[1] or named[2] if named else title.partition(" ")[0]


class _PassBegan(Exception):
    """Ends a run that has answered the question."""


def last_pass(spec: RunSpec, outcome: str) -> tuple[str | None, str | None]:
    """The pass and its IR. Gives nothing unless the further run also ends in `outcome`.

    A hang is a pass's only if the compiler stays in it for a whole budget. Where the time merely runs out, as in
    a slow compilation, the pass that it was in would have finished.
    """
    if outcome == "hang":
        dump = LastDump(ends=(FINISHED, AFTER))
        evidence = _printing(spec, (*FLAGS, AFTER_FLAG), dump.feed, lambda: dump.marks)
    else:
        dump = LastDump()
        evidence = _printing(spec, FLAGS, dump.feed)
    # Of several steps, a pass matters only if its compiler is the one that failed.
    blamed = not spec.repro.rules.shell or dump.failed or outcome == "hang"
    return dump.result() if blamed and verdict_of(evidence, spec.repro.rules).outcome == outcome else (None, None)


def may_precede_passes(spec: RunSpec, verdict: Verdict, evidence: Evidence) -> bool:
    """Whether only a further run can tell if this diagnostic turns down the input, or comes from a pass."""
    is_open = verdict.diagnostic and not verdict.refusal and bool(spec.repro.compilers)
    return is_open and refusals.points_at_input(evidence.stderr, spec.repro)


def settled(spec: RunSpec, verdict: Verdict, evidence: Evidence) -> Verdict:
    """The verdict, as a refusal if the compiler says the same again and has begun no pass."""
    dump = LastDump()

    def feed(data: bytes) -> None:
        dump.feed(data)
        if dump.marks and not spec.repro.rules.shell:
            raise _PassBegan

    try:
        again = _printing(spec, FLAGS, feed)
    except _PassBegan:
        return verdict
    is_compilers = dump.failed or not spec.repro.rules.shell
    if not is_compilers or dump.result()[0] or verdict_of(again, spec.repro.rules).signature != verdict.signature:
        return verdict
    return replace(verdict, refusal=True, diagnostic=refusals.is_invalid_input(evidence.stderr))


def _printing(
    spec: RunSpec, flags: tuple[str, ...], on_stderr: Callable[[bytes], None], headway: Callable[[], int] | None = None
) -> Evidence:
    repro = spec.repro
    given = " ".join([*repro.command, *repro.arguments]) + (repro.source if repro.form == "shell" else "")
    added = [flag for flag in flags if flag.lstrip("-") not in given]
    if repro.rules.shell:
        verbose = replace(spec, prelude=spec.prelude + _wrappers(repro.compilers, added))
    else:
        verbose = replace(spec, repro=replace(repro, command=(*repro.command, *added)))
    return supervise(verbose, want_stack=False, on_stderr=on_stderr, headway=headway)


def _wrappers(compilers: tuple[str, ...], flags: list[str]) -> str:
    """Functions in the compilers' names, whose dumps go to our stderr wherever the script sends theirs."""
    ending = (
        f"local status=$? words='{FAILED.decode()}'; ((status)) || words='{FINISHED.decode()}'; "
        """printf '\\n%s\\n' "$words" >&19; return $status"""
    )
    # With `&& :`, a script's `set -e` lets the function go on to its ending.
    functions = (f'{tool}() {{ command {tool} "$@" {" ".join(flags)} 2>&19 && :; {ending}; }}\n' for tool in compilers)
    return "exec 19>&2\n" + "".join(functions)
