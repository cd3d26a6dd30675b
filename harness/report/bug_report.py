"""A bisection as Markdown to paste into an upstream tracker."""

from __future__ import annotations

import base64
import re
import shlex

from harness.model.bisections import Bisection
from harness.model.builds import minor_of
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.markdown import escape, fenced
from harness.system.text import printable


def standalone_command(repro: Repro, record: Record, launcher: str) -> str:
    """One line that writes the script and runs it after `launcher`, which provides the measured packages."""
    target = shlex.quote(f"./{repro.filename}")
    if printable(repro.source) == repro.source and "\t" not in repro.source:
        lines = repro.source.removesuffix("\n").split("\n")
        write = f"printf '%s\\n' {shlex.join(lines)} > {target}"
    else:  # a shell would not take these characters pasted
        write = f"echo {base64.b64encode(repro.content).decode()} | base64 -d > {target}"
    words = repro.words(record.workaround)
    if record.outcome == "hang":
        seconds = (record.seconds or 0) * 3 + 10 if record.proof == "deadlock" else record.budget
        words = ["timeout", "--verbose", "--kill-after=5", f"{seconds:.0f}", *words]
    run = f"{launcher} {shlex.join(words)}"
    return f'{write} && {run} || (s=$?; echo "exit status $s"; exit $s)'


def bug_report(bisection: Bisection, repro: Repro, failure: Record, passing: Record | None, command: str) -> str:
    parts = [f"# {escape(f'{repro.name}: {failure.symptom} on {failure.build}')}"]
    for change in bisection.changes:
        details = (_keep_link(line, change.compare) for line in change.details)
        parts += [escape(change.sentence), "\n".join(f"- {line}" for line in details)]
    parts += map(escape, bisection.notes)
    parts += ["## Script", fenced(repro.source, repro.language)]
    parts += ["## To reproduce", "In an empty folder, with [uv](https://docs.astral.sh/uv/):", fenced(command, "sh")]
    expected = "It exits with status 0."
    if passing:
        ending = "exits with status 0" if passing.outcome == "clean" else f"ends in {passing.symptom}, not this"
        expected = f"As on {passing.build}, where it {ending}."
    actual = f"{failure.label} in phase {failure.phase}: {failure.signature} ({failure.reason})."
    parts += ["## Expected", escape(expected), "## Actual", escape(actual)]
    parts += [fenced(output) for output in (failure.stdout, failure.stderr) if output.strip()]
    if failure.stack_source:
        source = f"From {failure.stack_source}." if failure.stack else failure.stack_source
        parts += ["## Stack", escape(source)]
    if failure.stack:
        parts.append(fenced(failure.stack))
    if failure.last_pass:
        parts += ["## Last pass", f"{escape(failure.last_pass)}, which was given:", fenced(failure.ir or "", "mlir")]
    installed = "\n".join(f"{package}=={version}" for package, version in failure.installed.items())
    platform = f"Python {failure.python} on {failure.platform}, {failure.system}."
    parts += ["## Environment", escape(platform), fenced(installed)]
    steps = (f"| {escape(step.version)} | {step.taken_as} | {escape(str(step))} |" for step in bisection.trail)
    parts += ["## Trail", "\n".join(["| Build | Taken as | Result |", "|---|---|---|", *steps])]
    return "\n\n".join(parts) + "\n"


def _keep_link(line: str, link: str | None) -> str:
    text = line.removesuffix(link or "")
    return escape(text) if text == line else f"{escape(text)} <{link}>"


def bug_report_name(bisection: Bisection, failure: Record) -> str:
    name = f"bug-{bisection.repro}-{failure.package}-{failure.version}-py{minor_of(bisection.python)}"
    return re.sub(r"[^\w.+-]", "_", name)[:200] + ".md"
