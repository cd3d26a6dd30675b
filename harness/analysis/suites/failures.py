"""What a test's record shows, in the few words that tell one failure from another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from harness.analysis.symptoms import shown_fields, symptom_of
from harness.judge import judge_for
from harness.judge.tracebacks import last_traceback
from harness.model.errors import abridge
from harness.model.records import Record, without_numbers
from harness.model.suites import file_of
from harness.store.codec import Fields
from harness.system.text import one_line

# A test is taken to have worked once, so a build that turns it away has broken it.
JUDGE = judge_for().allowing_refusals()
LONGEST_MESSAGE = 200

_LACKS = {
    "flag": r"Unknown command line argument '(--?[\w.-]+)"
    r"|(?i:(?:unknown|unrecognized|no such|invalid) (?:option|flag|argument)s?):? ['`\"]?(--?[\w.-]*\w)",
    "pass": r"'([\w-]+)' does not refer to a registered pass",
    "name": r"has no attribute '(\w+)'|cannot import name '(\w+)'",
    "module": r"No module named '?([\w.]+)",
    "argument": r"unexpected keyword argument '(\w+)'",
    "operation": r"custom op '([\w.]+)' is unknown|unregistered operation '([\w.]+)'",
    "tool": r"this environment has no ([\w.+-]+)|no tool: ([\w.+-]+)",
}
_DIAGNOSTIC = re.compile(r"(?:^|: )(error: .*)", re.MULTILINE)
_PATH = re.compile(r"(?:<\w+>|(?<![\w>]))(?:/[\w.+@-]+){2,}")


def fails(record: Record) -> bool:
    """A test that lacks a module or a tool has no verdict. But if another build has that, this one took it away."""
    return record.failed or record.verdict.obstacle in ("not installed", "no tool")


def passes(record: Record) -> bool:
    return record.outcome == "clean"


def word_of(record: Record) -> str:
    """Its symptom, or `skipped`, or `unsupported` for an error that says so."""
    if record.verdict.obstacle == "no test":
        return "skipped"
    if record.outcome == "error" and record.verdict.exception == "NotImplementedError":
        return "unsupported"
    return symptom_of(record, JUDGE.rule(record)) if record.failed else record.outcome


def label_of(record: Record) -> str:
    """`wrong`, `hang at exit`, or `fatal 2/7` where runs disagreed."""
    return record.label.replace(record.outcome, word_of(record)) + " at exit" * (record.verdict.phase == "exit")


def tally_of(records: Iterable[Record]) -> str:
    """`998 clean, 1 wrong, 1 flaky`."""
    words = Counter("flaky" if record.flaky else word_of(record) for record in records)
    in_order = sorted(words, key=lambda word: (word != "clean", -words[word], word))
    return ", ".join(f"{words[word]:,} {word}" for word in in_order)


def fields_of_test(record: Record) -> Fields:
    """As JSON, the CSV and the DataFrame have them. Its `bug` is the suite's name."""
    return shown_fields(record, record.variant.suite or "", JUDGE.rule(record))


def lacked_by(record: Record) -> tuple[str, str] | None:
    """What the test asked for and the build does not have, as ("flag", "--iree-hip-target")."""
    if not (record.verdict.refusal or (fails(record) and not record.failed)):
        return None
    verdict, evidence = record.verdict, record.evidence
    for text in filter(None, [verdict.signature, verdict.detail, verdict.reason, evidence.stderr, evidence.stdout]):
        for kind, pattern in _LACKS.items():
            if found := re.search(pattern, text):
                return kind, next(filter(None, found.groups()))
    return None


def message_of(record: Record) -> str:
    """An exception that only wraps a compiler's error has one headline for every error, so the error is given too."""
    verdict = record.verdict
    message = verdict.signature or verdict.reason or ""
    traceback = last_traceback(record.evidence.stdout) if verdict.exception else None
    if traceback and (rest := traceback.message.partition("\n")[2].strip()):
        if diagnostic := _DIAGNOSTIC.search(rest):
            message = f"{verdict.exception}: {diagnostic[1]}"
        elif message.rstrip(": ") == verdict.exception:
            message = f"{verdict.exception}: {rest.splitlines()[0]}"
    return _PATH.sub("<path>", one_line(message))[:LONGEST_MESSAGE]


def failure_key(record: Record) -> tuple[object, ...]:
    """Equal for two failures that differ only in their numbers, their frames, or the names of their own tests."""
    if lacked := lacked_by(record):
        return lacked
    words = message_of(record) if record.outcome == "error" else record.verdict.detail or message_of(record)
    parameters = record.repro.partition("[")[2].removesuffix("]")
    for name in sorted(filter(None, {parameters, *parameters.split("-")}), key=len, reverse=True):
        if name in words:  # most are not, and each test's pattern would be compiled anew
            words = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "N", words)
    return record.outcome, record.verdict.phase, without_numbers(words)


def description_of(record: Record, *, worked_before: bool = False) -> str:
    """`wrong: AssertionError: assert 3 == 4`, or `the flag --iree-hip-target was removed`."""
    if lacked := lacked_by(record):
        kind, name = lacked
        if not (worked_before or record.failed):
            return record.verdict.reason or ""  # which says how to install it
        return f"the {kind} {name} was removed" if worked_before else f"this build has no {kind} {name}"
    if passes(record):
        return "clean"
    if record.verdict.obstacle == "no test":
        return message_of(record).removeprefix("no test ran: ")
    return f"{label_of(record)}: {message_of(record)}"


def remark_on(*records: Record) -> str:
    """What sets a test apart from others that end in the same way. The `records` are its own, of any builds."""
    remarks = []
    if needing := next((record for record in records if record.evidence.after), None):
        earlier = [item if "::" in item else f"importing {item}" for item in needing.evidence.after]
        remarks.append(f"{'passes' if passes(needing) else 'fails so'} only after {abridge(earlier, 4)}")
    elif any(r.verdict.phase == "exit" and r.repro == file_of(r.repro) and r.repro.endswith(".py") for r in records):
        remarks.append("importing it is enough")
    if any(record.evidence.xfail for record in records):
        remarks.append("marked xfail")
    return "; ".join(remarks)
