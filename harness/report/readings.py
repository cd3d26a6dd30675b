"""What was read of a report, for the user to check before it is run."""

from __future__ import annotations

import re

from harness.config.repro import code_of
from harness.model.claims import Claim
from harness.model.repros import Repro
from harness.system.text import count, one_line

SHOWN_LINES = 30


def as_it_was_read(repro: Repro) -> list[str]:
    """The start of its code, and its claim."""
    code = code_of(repro).split("\n")
    shown = [f"    {line[:400]}".rstrip() for line in code[:SHOWN_LINES]]
    if len(code) > SHOWN_LINES:
        shown.append(f"    ... and {count(len(code) - SHOWN_LINES, 'more line')}")
    lines = ["", *shown, "", *_in_words(repro.claim)]
    if repro.issue:
        lines.append("It runs confined, with no network, and cannot read your files or variables.")
    return lines


def _in_words(claim: Claim) -> list[str]:
    where = [f"{claim.package} {claim.bad}".strip(), claim.python and f"Python {claim.python}"]
    said = {
        "Bad on": ", ".join(filter(None, where)) if claim.bad else "",
        "About": "" if claim.bad else ", ".join(filter(None, where)),
        "Good on": claim.good,
        "Fails with": _telling_line(claim.error),
        "Symptom": "it does not end" if claim.hangs else "",
        "Prints": claim.actual,
        "Should print": claim.expected,
        "Should print the same as": claim.control,
    }
    lines = [f"  {label}: {one_line(text)[:200]}" for label, text in said.items() if text]
    return ["It says:", *lines] if lines else ["It names no version and no symptom."]


def _telling_line(error: str) -> str:
    """Python says what went wrong last, and other programs first."""
    lines = error.strip().split("\n")
    telling = [line for line in lines if re.search(r"(?:Error|Exception|error):|Assertion|fault|^E +assert", line)]
    lines = telling or lines
    return lines[-1] if "Traceback" in error else lines[0]
