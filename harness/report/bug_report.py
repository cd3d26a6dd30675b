"""A bisection as Markdown to paste into an upstream tracker."""

from __future__ import annotations

import base64
import io
import re
import shlex
import tarfile
from collections.abc import Mapping
from itertools import starmap
from pathlib import Path

from harness.model.bisections import Bisection
from harness.model.builds import minor_of
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.markdown import escape, fenced
from harness.system.text import is_text, printable

MOST_INLINE = 50_000  # bytes of a repro's other files that a command may spell out


def write_files(repro: Repro, report: Path) -> str | None:
    """Packs a repro whose files are too large for a command, beside its report. Returns the archive's name."""
    if sum(map(len, repro.files.values())) <= MOST_INLINE:
        return None
    archive = report.with_suffix(".tar.gz")
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz") as packed:
        for name, content in repro.contents.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if content.startswith(b"#!") else 0o644
            packed.addfile(entry, io.BytesIO(content))
    return archive.name


def _writing(name: str, text: str) -> str:
    target = shlex.quote(f"./{name}")
    if printable(text) == text and "\t" not in text and text.endswith("\n"):
        lines = text.removesuffix("\n").split("\n")
        write = f"printf '%s\\n' {shlex.join(lines)} > {target}"
    else:  # a shell would not take these characters pasted
        write = f"echo {base64.b64encode(text.encode(errors='surrogateescape')).decode()} | base64 -d > {target}"
    if text.startswith("#!"):
        write += f" && chmod +x {target}"
    return f"mkdir -p {shlex.quote(f'./{Path(name).parent}')} && {write}" if "/" in name else write


def standalone_command(
    repro: Repro, record: Record, launcher: str, stand_ins: Mapping[str, str], archive: str | None
) -> str:
    """One line that writes the files and runs them after `launcher`, which provides the measured packages."""
    write = f"tar xzf {shlex.quote(archive)}" if archive else " && ".join(starmap(_writing, repro.texts.items()))
    words = [word.replace("&&\n", "&& ").replace("\n", "; ") for word in repro.words(record.workaround)]
    others = {tool: own for tool, own in {"FileCheck": "filecheck", **stand_ins}.items() if tool in repro.tools}
    if others and repro.rules.shell:
        functions = "".join(f'{tool}() {{ {own} "$@"; }}; export -f {tool}; ' for tool, own in others.items())
        words = ["bash", "-c", f'{functions}"$@"', "bash", *words]
    words[0] = others.get(words[0], words[0])
    if record.outcome == "hang":
        seconds = (record.seconds or 0) * 3 + 10 if record.proof == "deadlock" else record.budget
        words = ["timeout", "--verbose", "--kill-after=5", f"{seconds:.0f}", *words]
    run = f"{launcher} {shlex.join(words)}"
    return f'{write} && {run} || (s=$?; echo "exit status $s"; exit $s)'


def bug_report(bisection: Bisection, repro: Repro, failure: Record, passing: Record | None, command: str) -> str:
    parts = [
        f"# {escape(f'{repro.name}: {failure.symptom} on {failure.build if failure.package else bisection.family}')}"
    ]
    for change in bisection.changes:
        details = (_keep_link(line, change.compare) for line in change.details)
        parts += [escape(change.sentence), "\n".join(f"- {line}" for line in details)]
    parts += [fenced(change.difference, "diff") for change in bisection.changes if change.difference]
    parts += map(escape, bisection.notes)
    parts += ["## Script", fenced(repro.source, repro.language)]
    for name, text in repro.files.items():
        shown = fenced(text) if is_text(text) and len(text) < MOST_INLINE else "Not shown: it is large, or not text."
        parts += [f"### {escape(name)}", shown]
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
    name = (
        f"bug-{bisection.repro}-{failure.package or 'locks'}-{failure.version or 'new'}-py{minor_of(bisection.python)}"
    )
    return re.sub(r"[^\w.+-]", "_", name)[:200] + ".md"
