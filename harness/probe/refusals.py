"""Failures that say that the repro never reached the code, and those that are about the machine. Pure."""

from __future__ import annotations

import re

from harness.judge.tracebacks import Traceback

_OF_A_TOOL = re.compile(
    r"Unknown command line argument.*|for the --?[\w-]+ option: .*|\S+ does not refer to a registered pass.*"
    r"|(?i:\b(?:unknown|unrecognized|no such|invalid) (?:option|flag|argument)s?\b.*)|argument \S+: invalid choice.*"
    r"|error: (?:custom op '.*' is unknown|Dialect `.*' not found|.*unregistered (?:dialect|operation)).*"
    r"|error: (?:expected (?:'|attribute|operation name|SSA|non-function type|valid)|unknown (?:type|attribute)).*"
)
_OF_AN_API = re.compile(
    r"AttributeError: (?!'NoneType' object)|ImportError: cannot import name|ModuleNotFoundError|SyntaxError"
    r"|TypeError: .*(?:unexpected keyword argument|takes no keyword|takes .* arguments?\b|missing .*required"
    r"|incompatible (?:function|constructor) arguments|invalid keyword argument)"
)
_KEYWORD = re.compile(r"TypeError: .*unexpected keyword argument '(\w+)'")
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
_RAN_OUT = re.compile(
    r"(?:numpy\S*\._Array)?MemoryError\b|(?:OS|BlockingIO)Error: \[Errno (?:12|28|122)\].*"
    r"|RuntimeError: can't start new thread"
)
_TOOL_RAN_OUT = re.compile(r"^LLVM ERROR: out of memory|No space left on device|Disk quota exceeded", re.MULTILINE)


def missing_module(traceback: Traceback | None) -> str | None:
    """A top-level module that the repro itself imports. One that a package imports is that package's bug."""
    found = _NO_MODULE.fullmatch(traceback.headline) if traceback and traceback.raised_by_repro else None
    return found[1] if found else None


def refused_by_api(traceback: Traceback) -> bool:
    """Whether the repro asked for a name or passed an argument that this build does not have."""
    keyword, frame = _KEYWORD.match(traceback.headline), traceback.own_frame
    if keyword and frame and re.search(rf"\b{keyword[1]}\s*=", frame.source):
        return True  # whichever wrappers passed it on
    return traceback.raised_by_repro and bool(_OF_AN_API.match(traceback.headline))


def refusal_of_a_tool(text: str) -> str | None:
    """The words with which a tool turned down its flags, or an input whose syntax it does not know."""
    lines = (line[:2000] for line in text.splitlines() if not line.startswith(" ") and "warning" not in line.lower())
    return next((found[0] for line in lines if (found := _OF_A_TOOL.search(line))), None)


def refused_by_child(text: str, traceback: Traceback) -> bool:
    """Whether an exception only reports that a tool turned down its flags."""
    return is_about_a_child(traceback) and bool(refusal_of_a_tool(text))


def is_about_a_child(traceback: Traceback) -> bool:
    return bool(re.search(r"(?:Process|Tool|Command|Compiler?)Error$", traceback.exception))


def missing_tool(traceback: Traceback) -> str | None:
    """A program that the repro itself tried to start."""
    callers = [frame for frame in traceback.frames if not frame.file.endswith("/subprocess.py")]
    found = re.fullmatch(r"FileNotFoundError: .*: '([\w.+-]+)'", traceback.headline)
    return found[1] if found and callers and len(callers) < len(traceback.frames) and callers[-1].is_own else None


def exhausted(text: str, traceback: Traceback | None) -> str | None:
    """What the machine ran out of, by the system's own words for it."""
    ending = "\n".join(text.splitlines()[-3:])
    found = _RAN_OUT.match(traceback.headline) if traceback else _TOOL_RAN_OUT.search(ending)
    return found[0] if found else None
