"""Failures that say that the repro never reached the code, and those that are about the machine. Pure."""

from __future__ import annotations

import re

from harness.judge.tracebacks import Traceback
from harness.model.repros import Repro

_OF_A_TOOL = re.compile(
    r"Unknown command line argument.*|for the --?[\w-]+ option: .*|\S+ does not refer to a registered pass.*"
    r"|(?i:\b(?:unknown|unrecognized|no such|invalid) (?:option|flag|argument)s?\b.*)|argument \S+: invalid choice.*"
    r"|INVALID_ARGUMENT; flag '[\w-]+' not recognized|NOT_FOUND; no driver '[\w-]+' registered"
    r"|error: .*unregistered (?:dialect|operation).*|Can specify at most \d+ positional arguments"
    r"|error: unknown custom value for --.*"
    # FileCheck's, about a file of checks that no output could satisfy
    r"|error: (?:no check strings found|found (?:empty|non-empty) check string|invalid regex|undefined variable).*"
)
# The usual words of MLIR's parser. A dialect's own parser can say anything, and is known by probe/passes.py.
_OF_THE_PARSER = re.compile(
    r"error: (?:unexpected error: )?(?:custom op '|Dialect `.*' not found|unknown (?:type|attribute)|failed to parse "
    r"|expected (?:'|attribute|operation name|SSA|non-function type|valid|block name|affine|string literal|bare id)"
    r"|use of undeclared SSA value|use of value '.*' expects different type|redefinition of (?:SSA value|block|type)"
    r"|undefined (?:symbol alias|resource)|reference to an undefined block|unexpected (?:character|token)"
    r"|properties dictionary |invalid properties |invalid kind of |bytecode version \d|input buffer is not an MLIR).*"
)
# The verifier's, about an operation that is not shaped as this build defines it. Such input is of another release.
_OF_ANOTHER_DEFINITION = re.compile(
    r"' op (?:requires (?:attribute|a single|one|zero|\d|dense i32)|expected \d+ (?:or more )?(?:operand|result|region)"
    r"|attribute '\w+' failed to satisfy|operand count )"
)
# An error of LLVM's, then the line that it is about, and a caret below the place.
_ERROR = re.compile(r"^(?P<line>.*\berror: .*)(?:\n(?P<source>.*)\n(?P<indent> *)\^~*$)?", re.MULTILINE)
_ABOUT_AN_OPERATION = "note: see current operation"
_OF_AN_API = re.compile(
    r"AttributeError: (?!'NoneType' object)|ImportError: cannot import name|ModuleNotFoundError|SyntaxError"
    r"|TypeError: .*(?:unexpected keyword argument|takes no keyword|takes .* arguments?\b|missing .*required"
    r"|incompatible (?:function|constructor) arguments|invalid keyword argument)"
    r"|[\w.<>]*(?:MLIR|Value)Error: Unable to parse (?:module|operation|type|attribute)"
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
    if traceback and traceback.members:
        return min(filter(None, map(missing_module, traceback.members)), default=None)
    found = _NO_MODULE.fullmatch(traceback.headline) if traceback and traceback.raised_by_repro else None
    return found[1] if found else None


def refused_by_api(traceback: Traceback) -> bool:
    """Whether the repro asked for a name or passed an argument that this build does not have."""
    if traceback.members:
        return all(map(refused_by_api, traceback.members))
    keyword, frame = _KEYWORD.match(traceback.headline), traceback.own_frame
    if keyword and frame and re.search(rf"\b{keyword[1]}\s*=", frame.source):
        return True  # whichever wrappers passed it on
    return traceback.raised_by_repro and bool(_OF_AN_API.match(traceback.headline))


def refusal_of_a_tool(text: str) -> str | None:
    """The words with which a tool turned down its flags, or an input whose syntax it does not know."""
    is_from_parser = _ABOUT_AN_OPERATION not in text  # a pass's error may have the same words, but names its operation
    unquoted = _ERROR.sub(r"\g<line>", "\n".join(line[:2000] for line in text.splitlines()))
    for line in unquoted.splitlines():
        if line.startswith(" ") or "warning" in line.lower():
            continue
        if found := _OF_A_TOOL.search(line) or (is_from_parser and _OF_THE_PARSER.search(line)):
            return found[0]
    return None


def quoted_by_error(text: str) -> tuple[str, int] | None:
    """The line of a file that the first error shows, and the column that it points at."""
    found = _ERROR.search("\n".join(line[:2000] for line in text.splitlines()))
    return (found["source"], len(found["indent"])) if found and found["source"] else None


def points_at_input(text: str, repro: Repro) -> bool:
    """Whether an error is MLIR's, and about IR that the repro brings. What an earlier step wrote may be the bug."""
    if quoted := quoted_by_error(text):
        line = "".join(quoted[0].split())
        return not repro.rules.shell or any(line in "".join(own.split()) for own in repro.texts.values())
    return not repro.rules.shell and _ABOUT_AN_OPERATION in text


def is_invalid_input(text: str) -> bool:
    """Of an error before any pass: whether the input was understood and found wrong, which may be a crash's fix."""
    return _ABOUT_AN_OPERATION in text and not _OF_ANOTHER_DEFINITION.search(text)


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
