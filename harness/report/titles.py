"""The title of a bug report: the function or the operation, the pass, and the symptom, in a maintainer's words."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from harness.config.mentions import parse_python
from harness.judge.failures import fails_a_check
from harness.model.operations import is_wrapper, operation_on
from harness.model.records import Record
from harness.model.repros import Repro

LONGEST_TITLE, MOST_NAMED = 150, 3
_QUIET_BUGS = {"": "gives a wrong result", "s": "takes too much time", "MB": "takes too much memory"}  # by unit
# They hold or feed the operations that do the work.
_SCAFFOLDING = re.compile(
    r"\.(?:func|module|return|yield|constant|Constant|const|empty|fill|dim|literal|ListConstruct|global|executable)\b"
)
# They build a script's data, or show its result.
_PLAIN_CALL = re.compile(
    r"print|repr|len|list|str|range|array|asarray|rows|item|collect|to_?(?:list|dict|numpy)|[A-Z]\w*"
)


def title_of(repro: Repro, failure: Record, unit: str) -> str:
    """`unit` is that of the figure, where the bug is a time or a size."""
    message = re.sub(r"^(?:\S+:\d+(?::\d+)?: )?(?:error: )?", "", message_of(failure).partition("\n")[0])
    is_wrong = is_a_tools_wrong_result(failure)
    symptom = _QUIET_BUGS[""] if is_wrong else _symptom(failure, unit)
    if operations := _operations(repro, failure):
        joint = "on" if failure.failed and not is_wrong else "for"
        what = f"{_tool(repro, failure)} {symptom} {joint} {_listed(operations)}"
    elif repro.command and repro.form != "pytest":
        what = f"{_tool(repro, failure)} {symptom}"
    elif failure.verdict.phase == "exit":
        call = _call(repro, failure)
        what = f"Python {symptom} at exit after {call}" if call else f"Python {symptom} at exit"
    else:
        what = f"{_call(repro, failure) or failure.package or repro.name} {symptom}"
    frame = re.search(r" in (\S+)", failure.verdict.signature or "")
    if failure.evidence.last_pass:
        what += f" in {failure.evidence.last_pass}"
    elif frame and failure.failed and not message:
        what += f", in {frame[1]}"
    if message and not (is_wrong and operations):
        what += f" {message}" if what.endswith(" raises") else f": {message}"
    return what if len(what) <= LONGEST_TITLE else what[:LONGEST_TITLE].rsplit(" ", 1)[0] + " ..."


def is_a_tools_wrong_result(failure: Record) -> bool:
    """Whether a runner or FileCheck found the result wrong. The compiler itself then ended well."""
    return not failure.verdict.exception and fails_a_check(failure)


def message_of(failure: Record) -> str:
    """Its own words. A hang's signature, or a bare signal's, says only what the frames do."""
    signature = failure.verdict.signature or ""
    is_ours = failure.outcome == "hang" or signature == failure.verdict.reason or re.match(r"SIG[A-Z]+", signature)
    if is_ours or not re.search(r"\w", signature):
        return ""
    # An exception's detail has the lines that raised it run into its message.
    return signature if failure.verdict.exception else max(failure.verdict.detail or "", signature, key=len)


def _symptom(failure: Record, unit: str) -> str:
    if not failure.failed:
        return _QUIET_BUGS[unit]
    if failure.outcome == "error":
        return "raises" if failure.verdict.exception and message_of(failure) else "fails"
    if failure.outcome == "fatal":
        return f"crashes with {failure.verdict.signal}" if failure.verdict.signal else "aborts"
    return "hangs" if failure.outcome == "hang" else "segfaults"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _tool(repro: Repro, failure: Record) -> str:
    """Of several, the compiler, unless the failure names another."""
    said = failure.evidence.stderr + (failure.evidence.stack or "")
    tools = [tool for tool in repro.tools if "-" in tool]
    named = [tool for tool in tools if tool in said and failure.failed]
    return next(iter([*named, *repro.compilers, *tools]), failure.package or repro.name)


def _operations(repro: Repro, failure: Record) -> list[str]:
    """The one that a diagnostic names or points at; else the few that the input has. Of many, none is picked."""
    inputs = {name: text for name, text in repro.texts.items() if name.endswith(".mlir")}
    named = re.findall(r"'([a-z_]\w*(?:\.\w+)+)'", message_of(failure))
    for name, number in re.findall(r"([\w.-]{1,200}\.mlir):(\d{1,9}):\d+: error", failure.evidence.stderr)[:1]:
        named += filter(None, map(operation_on, inputs.get(name, "").splitlines()[int(number) - 1 :][:1]))
    pointed = [name for name in named if not _SCAFFOLDING.search(name) and not is_wrapper(name)]
    if pointed and inputs:
        return pointed[-1:]
    present = dict.fromkeys(
        name for text in inputs.values() for line in text.split("\n") if (name := operation_on(line))
    )
    working = [name for name in present if not _SCAFFOLDING.search(name)]
    # The arithmetic in the body of another operation says less than that operation does.
    working = [name for name in working if not name.startswith(("arith.", "math."))] or working
    return working if len(working) <= MOST_NAMED else []


def _call(repro: Repro, failure: Record) -> str:
    """What the script called on the line that failed, or else to get its last value, as `DataFrame.groupby.count`."""
    tree = parse_python(repro.source)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)] if tree else []
    simple = sorted((node for node in statements if not hasattr(node, "body")), key=lambda node: node.lineno)
    line = _failing_line(repro, failure)
    if line:
        simple = [node for node in simple if node.lineno <= line][-1:]
    meanings = dict(_meanings(statements))
    for statement in reversed(simple):
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]  # the outermost first
        names = [name for call in calls if (name := _name(call, meanings))]
        telling = [name for name in names if not _PLAIN_CALL.fullmatch(name.rpartition(".")[2])]
        made = [name for name in names if name.rpartition(".")[2][:1].isupper()] if line else []
        if telling or made:
            return (telling or made)[0]
    return ""


def _failing_line(repro: Repro, failure: Record) -> int | None:
    """The innermost of the script's own. A traceback has that last, and a stack first."""
    own = re.compile(rf'File "(?:[^"\n]*/)?{re.escape(repro.filename)}", line (\d{{1,9}})')
    lines = own.findall(failure.evidence.python_stack or "") or own.findall(failure.evidence.stderr)[::-1]
    return int(lines[0]) if lines and failure.failed and failure.verdict.phase != "exit" else None


def _meanings(statements: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """What the script's own names stand for: np for numpy, and a variable for its class."""
    for statement in statements:
        match statement:
            case ast.Import(names=names):
                yield from ((alias.asname, alias.name) for alias in names if alias.asname)
            case ast.Assign(targets=[ast.Name(id=variable)], value=ast.Call(func=function)):
                made_by = ast.unparse(function).rpartition(".")[2]
                yield variable, made_by if made_by[:1].isupper() else ""


def _name(function: ast.expr, meanings: dict[str, str]) -> str:
    match function:
        case ast.Call(func=called):
            return _name(called, meanings)
        case ast.Name(id=name):
            return meanings.get(name, name)
        case ast.Attribute(value=owner, attr=name):
            return f"{_name(owner, meanings)}.{name}".removeprefix(".")
    return ""
