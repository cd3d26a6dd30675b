"""A bisection as Markdown to paste into an upstream tracker: one screen, with all else folded below it."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from dataclasses import replace

from harness.model.bisections import Bisection, Change
from harness.model.builds import minor_of
from harness.model.commits import Symbols
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.charts import amount
from harness.report.markdown import escape, fenced
from harness.report.replay import MOST_INLINE, Replay, ShownScript, listing, script_block
from harness.report.stacks import native_excerpt, python_excerpt
from harness.system.text import count, is_text

MOST_LINES = 40  # of a script that is shown unfolded
MOST_SYMBOLS, MOST_SUSPECTS, MOST_NOTES = 4, 3, 3  # of one edge, unfolded
TITLE_CHARACTERS = 90
LAST_LINES = 5  # of the output, where a failure has no message
_QUIET_BUGS = {"": "gives a wrong result", "s": "takes too much time", "MB": "takes too much memory"}  # by unit


def bug_report(
    bisection: Bisection,
    repro: Repro,
    failure: Record,
    passing: Record | None,
    command: Replay,
    *,
    remarks: Sequence[str] = (),
    links: Sequence[str] = (),
    one_pass: tuple[str, str] | None = None,
) -> str:
    """`remarks` and `links` stand below the title. `one_pass` is IR, and the command that fails on it."""
    repro = repro.as_run()
    shown = listing(repro, script_block(repro, failure))
    about = " ".join([*map(escape, remarks), *(f"<{link}>" for link in links if not re.search("[<>]", link))])
    parts = [f"# {escape(_title(bisection, failure))}", about]
    parts += [*_script(repro, shown, command), *_behaviour(bisection, failure, passing, shown)]
    parts += [*map(_edge, bisection.changes), *map(escape, bisection.notes)]
    parts += _stack_excerpt(failure, shown)
    if one_pass:
        parts.append(_folded("In one pass", fenced(one_pass[0], "mlir"), fenced(one_pass[1], "shell")))
    parts += [
        _folded("One command, for an empty folder", fenced(command.whole, "sh")),
        _folded("Output and stacks", *_evidence(failure, shown)),
        _folded("Environment, and the builds that were run", *_background(bisection, failure)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _title(bisection: Bisection, failure: Record) -> str:
    if not failure.failed:
        what = f"{bisection.repro} {_QUIET_BUGS[bisection.unit]}"
    elif message := _message(failure):
        what = f"{failure.symptom.capitalize()}: {failure.verdict.signature or message}"
    elif frame := re.search(r" in (\S+)", failure.verdict.signature or ""):
        what = f"{failure.symptom.capitalize()}, in {frame[1]}"
    else:
        what = f"{failure.symptom.capitalize()} in {bisection.repro}"
    if len(what) > TITLE_CHARACTERS:
        what = what[:TITLE_CHARACTERS].rsplit(" ", 1)[0] + " ..."
    return f"{what} ({failure.build if failure.package else bisection.family})"


def _script(repro: Repro, shown: ShownScript, command: Replay) -> list[str]:
    room, parts = MOST_LINES, []
    for name, text in {repro.filename: shown.text, **repro.files}.items():
        language = repro.language if name == repro.filename else "text"
        lines = len(text.splitlines())
        if not is_text(text) or len(text) > MOST_INLINE:
            where = command.archive or "the command for an empty folder, below"
            parts.append(escape(f"{name} is large, or not text. It is in {where}."))
        elif lines > room:
            parts.append(_folded(f"{name} ({count(lines, 'line')})", fenced(text, language)))
        else:
            parts += [escape(f"{name}:"), fenced(text, language)]
            room -= lines
    return [*parts, fenced(command.short, "shell")]


def _behaviour(bisection: Bisection, failure: Record, passing: Record | None, shown: ShownScript) -> list[str]:
    expected, actual = _figures(bisection, failure, passing) or (_expected(failure, passing), _actual(failure))
    actual += f", on Python {failure.python}, {failure.environment.platform}"
    return [f"**Expected:** {escape(expected)}.\\\n**Actual:** {escape(actual)}.", _sample(bisection, failure, shown)]


def _figures(bisection: Bisection, failure: Record, passing: Record | None) -> tuple[str, str] | None:
    """What was expected and what was measured, where the bug is a time or a size."""
    figures = {step.version: amount(step.figure, bisection.unit) for step in bisection.trail if step.figure}
    if not bisection.limit or failure.version not in figures:
        return None
    expected = f"at most {amount(bisection.limit, bisection.unit)}"
    if passing and passing.version in figures:
        expected += f" ({figures[passing.version]} on {passing.build})"
    return expected, figures[failure.version]


def _expected(failure: Record, passing: Record | None) -> str:
    if passing and passing.outcome != "clean":
        expected = f"it ends in {passing.symptom} instead"
    elif failure.failed:
        expected = "it exits with status 0"
    else:
        expected = "it meets its check"
    return f"{expected}, as on {passing.build}" if passing else expected


def _actual(failure: Record) -> str:
    if not failure.failed:
        return "it exits with status 0, but its output is wrong"
    when = " at exit" if failure.verdict.phase == "exit" else ""
    where = f", in the pass {failure.evidence.last_pass}" if failure.evidence.last_pass else ""
    return f"{failure.label}{when} ({failure.verdict.reason}){where}"


def _sample(bisection: Bisection, failure: Record, shown: ShownScript) -> str:
    """A few lines that show the bug. One that exits 0 is told by what the edge's two builds differ in."""
    for change in bisection.changes:
        if change.difference:
            return fenced(change.difference, "diff")
    if message := _message(failure):
        return fenced(shown.renumbered(message))
    output = failure.evidence.stdout.strip() or failure.evidence.stderr.strip()
    if not output or failure.outcome not in ("error", "clean"):
        return ""
    last_lines = shown.renumbered(output).splitlines()[-LAST_LINES:]
    return fenced("\n".join(line[:200] for line in last_lines))


def _message(failure: Record) -> str:
    """Its own words. A hang's signature, or a bare signal's, says only what the frames do."""
    signature = failure.verdict.signature or ""
    is_ours = failure.outcome == "hang" or signature == failure.verdict.reason or re.match(r"SIG[A-Z]+", signature)
    if is_ours or not re.search(r"\w", signature):
        return ""
    return max(failure.verdict.detail or "", signature, key=len)


def _edge(change: Change) -> str:
    """The first few of each kind of detail. The rest, and the builds' dates and commits, are in the folded part."""
    symbols = _first_symbols(change.symbols) if change.symbols else None
    brief = replace(change, symbols=symbols, suspects=change.suspects[:MOST_SUSPECTS], notes=change.notes[:MOST_NOTES])
    lines = [line for line in brief.details if not line.startswith(("good: ", "bad: "))]
    lines += [f"upstream changes: {pinned.compare}" for pinned in change.upstream if pinned.compare]
    sentence = change.sentence.replace(f": {change.reason}", "") if change.reason else change.sentence
    return "\n".join([f"**{escape(sentence)}**", *(f"- {_with_links(line)}" for line in lines)])


def _first_symbols(symbols: Symbols) -> Symbols:
    return replace(
        symbols,
        added=symbols.added[:MOST_SYMBOLS],
        removed=symbols.removed[:MOST_SYMBOLS],
        more_added=symbols.more_added + len(symbols.added[MOST_SYMBOLS:]),
        more_removed=symbols.more_removed + len(symbols.removed[MOST_SYMBOLS:]),
    )


def _stack_excerpt(failure: Record, shown: ShownScript) -> list[str]:
    python = python_excerpt(shown.renumbered(failure.evidence.python_stack or ""), shown.filename, shown.text)
    frames = "\n\n".join(filter(None, [python, native_excerpt(failure.evidence.stack or "")]))
    return ["The stack, innermost first:", fenced(frames)] if frames else []


def _evidence(failure: Record, shown: ShownScript) -> list[str]:
    texts = {
        "stdout": failure.evidence.stdout,
        "stderr": failure.evidence.stderr,
        "Python frames": failure.evidence.python_stack or "",
    }
    parts = []
    for name, text in texts.items():
        if text.strip():
            parts += [f"{name}:", fenced(shown.renumbered(text))]
    if failure.evidence.stack:
        parts += [escape(f"Native frames, from {failure.evidence.stack_source}:"), fenced(failure.evidence.stack)]
    elif failure.evidence.stack_source:
        parts.append(escape(failure.evidence.stack_source))
    if failure.evidence.last_pass and failure.evidence.ir:
        parts += [
            f"The last pass, {escape(failure.evidence.last_pass)}, was given:",
            fenced(failure.evidence.ir, "mlir"),
        ]
    return parts


def _background(bisection: Bisection, failure: Record) -> list[str]:
    installed = "\n".join(f"{package}=={version}" for package, version in failure.environment.installed.items())
    parts = [
        escape(f"Python {failure.python} on {failure.environment.platform}, {failure.environment.system}."),
        fenced(installed),
    ]
    for change in bisection.changes:
        parts += [escape(change.sentence), "\n".join(f"- {_with_links(line.strip())}" for line in change.details)]
    steps = (f"| {escape(step.version)} | {step.taken_as} | {escape(str(step))} |" for step in bisection.trail)
    return [*parts, "\n".join(["| Build | Taken as | Result |", "|---|---|---|", *steps])]


def _folded(summary: str, *parts: str) -> str:
    if not parts:
        return ""
    return "\n\n".join([f"<details><summary>{html.escape(' '.join(summary.split()))}</summary>", *parts, "</details>"])


def _with_links(line: str) -> str:
    pieces = re.split(r"(https?://[^\s<>`]*[^\s<>`.,;:)])", line)
    # Text and links alternate, with text first.
    pieces[0::2] = map(_spaced, pieces[0::2])
    pieces[1::2] = [f"<{link}>" for link in pieces[1::2]]
    return "".join(pieces)


def _spaced(text: str) -> str:
    """Escaped, with the spaces at its ends."""
    before = " " if text.startswith(" ") else ""
    after = " " if text.endswith(" ") else ""
    return before + escape(text.strip()) + after


def bug_report_name(bisection: Bisection, failure: Record) -> str:
    build = f"{failure.package or 'locks'}-{failure.version or 'new'}"
    name = f"bug-{bisection.repro}-{build}-py{minor_of(bisection.python)}"
    return re.sub(r"[^\w.+-]", "_", name)[:200] + ".md"
