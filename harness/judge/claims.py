"""Whether a failure is the one that a report pasted or described. Pure.

The reporter's machine, paths and build type are not ours, so this asks for the same kind of ending and the same words,
and not for the same text.
"""

from __future__ import annotations

import re

from harness.model.claims import Claim
from harness.model.records import Record

SAME_WORDS = 0.7  # the share of a message's words that the report must have
_CRASH = re.compile(
    r"(?i:seg(?:mentation)? ?fault|core dumped|\baborted\b|\bcrash|bus error|illegal instruction"
    r"|floating point exception|breakpoint trap|stack dump|access violation|double free"
    r"|exit (?:code|status):? (?:13[2-69]|-\d+))"
    r"|\bSIG(?:SEGV|ABRT|TRAP|ILL|FPE|BUS)\b|Assertion (?:[`']|failed)|UNREACHABLE|LLVM ERROR|Fatal Python error"
    r"|terminate called|Error code: -\d|^ *(?:frame )?#\d+:? +0x",
    re.MULTILINE,
)
_EXCEPTION = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b")


def describes_the_bug(claim: Claim) -> bool:
    """Whether it says what goes wrong, and not only where."""
    return bool(claim.error or claim.hangs or claim.expected or claim.actual or claim.control)


def is_as_claimed(record: Record, claim: Claim) -> bool:
    if not record.failed:
        return False
    if record.outcome == "hang":
        return claim.hangs
    if record.outcome in ("fatal", "segfault"):
        return bool(_CRASH.search(claim.error)) or _has_its_words(record, claim)
    exception = (record.verdict.exception or "").partition("[")[0].rpartition(".")[2]
    named = _EXCEPTION.findall(claim.error)
    if exception and named and exception not in claim.error:
        return False
    is_only_the_type = claim.error.strip().rpartition("\n")[2].strip(" :").rpartition(".")[2] == exception
    return bool(exception and is_only_the_type) or _has_its_words(record, claim)


def _has_its_words(record: Record, claim: Claim) -> bool:
    """The message is in the report; or the report gives only a part of it, which is in the run's output."""
    message, pasted = _words(record.verdict.signature or ""), _words(claim.error)
    if message and len(message & pasted) >= SAME_WORDS * len(message):
        return True
    return bool(pasted) and pasted <= _words(record.evidence.stderr) | message


def _words(text: str) -> set[str]:
    """Less paths, numbers, and the word that every diagnostic starts with."""
    return set(re.findall(r"[a-z_]{2,}", re.sub(r"<\w+>|\S*/\S*", " ", text.lower()))) - {"error"}
