"""What a bug report says of the failure: what was expected, what happened, and the output and stacks."""

from __future__ import annotations

from itertools import zip_longest

from harness.model.bisections import Bisection
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.charts import amount
from harness.report.markdown import escape, fenced
from harness.report.replay import ShownScript, without_weights
from harness.report.stacks import native_excerpt, python_excerpt
from harness.report.titles import is_a_tools_wrong_result, message_of
from harness.system.text import clip

MOST_OUTPUT = 6000  # characters of each output or stack
LAST_LINES = 5  # of the output, where a failure has no message
VALUE_LINES = 12


def behaviour_of(
    bisection: Bisection, repro: Repro, failure: Record, passing: Record | None, shown: ShownScript
) -> list[str]:
    machine = f"on Python {failure.python}, {failure.environment.platform}"
    if not (failure.failed or bisection.unit) and (values := _values(repro, failure, passing, machine)):
        return values
    expected, actual = _figures(bisection, failure, passing) or (_expected(failure, passing), _actual(failure))
    both = f"**Expected:** {escape(expected)}.\\\n**Actual:** {escape(f'{actual}, {machine}')}."
    return [both, _sample(bisection, failure, shown)]


def _values(repro: Repro, failure: Record, passing: Record | None, machine: str) -> list[str]:
    """The right output and the wrong one, from the first line in which they differ."""
    control = []
    if repro.judging.control and failure.evidence.control_output:
        source, right = "as these commands give on the same build", failure.evidence.control_output
        control = [fenced(repro.judging.control, "bash")]
    elif passing and passing.outcome == "clean" and passing.evidence.stdout.strip():
        source, right = f"as on {passing.build}", passing.evidence.stdout
    elif repro.judging.expected_output:
        source, right = "as reported", repro.judging.expected_output
    else:
        return []
    outputs = [text.strip().splitlines() for text in (right, failure.evidence.stdout)]
    if outputs[0] == outputs[1]:
        return []
    start = 0
    if max(map(len, outputs)) > VALUE_LINES:
        start = next(number for number, (one, other) in enumerate(zip_longest(*outputs)) if one != other)
        start = min(start, max(0, min(map(len, outputs)) - 1))  # where one only ends early, its last line is shown
    expected, actual = ("\n".join(line[:400] for line in lines[start:][:VALUE_LINES]) for lines in outputs)
    on = f"on {failure.build}, {machine.removeprefix('on ')}" if failure.package else machine
    return [
        f"**Expected,** {escape(source)}:",
        *control,
        fenced(expected),
        f"**Actual,** {escape(on)}:",
        fenced(actual),
    ]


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
        expected = f"it ends in {passing.ending} instead"
    elif failure.failed and not is_a_tools_wrong_result(failure):
        expected = "it exits with status 0"
    else:
        expected = "it meets its check"
    return f"{expected}, as on {passing.build}" if passing else expected


def _actual(failure: Record) -> str:
    if not failure.failed:
        return "it exits with status 0, but its output is wrong"
    if is_a_tools_wrong_result(failure):
        return "it compiles, but the result is wrong"
    when = " at exit" if failure.verdict.phase == "exit" else ""
    where = f", in the pass {failure.evidence.last_pass}" if failure.evidence.last_pass else ""
    return f"{failure.label}{when} ({failure.verdict.reason}){where}"


def _sample(bisection: Bisection, failure: Record, shown: ShownScript) -> str:
    """A few lines that show the bug. One that exits 0 is told by what the edge's two builds differ in."""
    for change in bisection.changes:
        if change.difference:
            return output_block(change.difference, "diff")
    if message := message_of(failure):
        return output_block(shown.renumbered(message))
    output = failure.evidence.stdout.strip() or failure.evidence.stderr.strip()
    if not output or failure.outcome not in ("error", "clean"):
        return ""
    last_lines = shown.renumbered(output).splitlines()[-LAST_LINES:]
    return fenced("\n".join(line[:200] for line in last_lines))


def stack_excerpt(failure: Record, shown: ShownScript) -> list[str]:
    python = python_excerpt(shown.renumbered(failure.evidence.python_stack or ""), shown.filename, shown.text)
    frames = "\n\n".join(filter(None, [python, native_excerpt(failure.evidence.stack or "")]))
    return ["The stack, innermost first:", fenced(frames)] if frames else []


def evidence_of(failure: Record, shown: ShownScript) -> list[str]:
    texts = {
        "stdout": failure.evidence.stdout,
        "stderr": failure.evidence.stderr,
        "Python frames": failure.evidence.python_stack or "",
    }
    parts = []
    for name, text in texts.items():
        if text.strip():
            parts += [f"{name}:", output_block(shown.renumbered(text))]
    if failure.evidence.stack:
        parts += [escape(f"Native frames, from {failure.evidence.stack_source}:"), output_block(failure.evidence.stack)]
    if failure.evidence.last_pass and failure.evidence.ir:
        parts += [
            f"The last pass, {escape(failure.evidence.last_pass)}, was given:",
            output_block(failure.evidence.ir, "mlir"),
        ]
    return parts


def output_block(text: str, language: str = "text") -> str:
    return fenced(clip(without_weights(text), MOST_OUTPUT * 2 // 3, MOST_OUTPUT // 3), language)
