"""A bisection as Markdown to paste into an upstream tracker: one screen, with all else folded below it.

It is a new issue, or a comment if the repro came from one.
"""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from harness.model.bisections import Bisection, Change, locations_in
from harness.model.builds import Build, is_version, minor_of, version_of
from harness.model.commits import Symbols
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.workarounds import FlagChange
from harness.report.charts import amount
from harness.report.locations import listings_of, remarks_of, sentences_of
from harness.report.markdown import bullets, escape, fenced
from harness.report.replay import Replay, ShownScript, listing, script_block, without_weights
from harness.report.stacks import native_excerpt, python_excerpt
from harness.report.titles import is_a_tools_wrong_result, message_of, title_of
from harness.system.text import clip, count, is_text

MOST_CHARACTERS = 60_000  # GitHub takes 65,536, and the sender will add some
MOST_SHOWN, MOST_OUTPUT = 40_000, 6000  # characters of all the files, and of each output or stack
MOST_LINES = 40  # of a script that is shown unfolded
MOST_SYMBOLS, MOST_SUSPECTS, MOST_NOTES = 4, 3, 3  # of one edge, unfolded
LAST_LINES = 5  # of the output, where a failure has no message
VALUE_LINES = 12
LANGUAGES = {".mlir": "mlir", ".ll": "llvm", ".py": "python", ".sh": "bash", ".json": "json"}
# A sentence that speaks to whoever runs the harness: by an option of ours, or of a step that we could not take.
_ADVICE = re.compile(
    r"--(?:good|bad|pre|source|package|python|with|like|match|flaky|nightly|fresh|commit|repeat|time-limit|timeout)"
    r"(?![\w-])|repro-matrix|same command goes on|No suspects|commits .* are unknown|history of .* was not read"
    r"|not confined|Read it first|time limit passed|did not fail again|no one-pass form"
)


@dataclass(frozen=True)
class Original:
    """The script that a report's lit file was captured from, with its own failure and command."""

    repro: Repro
    failure: Record
    command: Replay


@dataclass(frozen=True)
class Extras:
    """What a triage adds to a bisection's report.

    `remarks` and `links` stand at the top. `one_pass` is IR, and the command that fails on it. `pin` is an
    environment that ran clean, and `workarounds` are flags that avoided the bug.

    For a comment: whether the bug `reproduces` on the reporter's version, and the repro `is_smaller` than theirs.
    That version is among the `builds_run`.
    """

    remarks: Sequence[str] = ()
    links: Sequence[str] = ()
    one_pass: tuple[str, str] | None = None
    pin: Sequence[str] = ()
    workarounds: Sequence[FlagChange] = ()
    reproduces: bool | None = None
    is_smaller: bool = False
    original: Original | None = None
    builds_run: Sequence[Build] = ()


def bug_report(
    bisection: Bisection,
    repro: Repro,
    failure: Record,
    passing: Record | None,
    command: Replay,
    extras: Extras | None = None,
) -> str:
    """`failure` and `passing` are runs of this very repro, so that the values are those that a reader will get."""
    repro, extras = repro.as_run(), extras or Extras()
    shown = listing(repro, script_block(repro, failure, command.pins))
    changes = [_for_a_maintainer(change, failure) for change in bisection.changes]
    links = (f"<{link}>" for link in extras.links if not re.search("[<>]", link))
    about = " ".join([*map(escape, _without_advice(extras.remarks)), *links])
    places = [part for located in locations_in(changes) for part in _location(*located, shown, extras)]
    window = [*map(_edge, changes), *map(escape, _without_advice(bisection.notes)), *places, *_remedies(extras)]
    script = _script(repro, shown, command)
    behaviour = _behaviour(bisection, repro, failure, passing, shown)
    title = title_of(repro, failure, bisection.unit)
    confirmation = _confirmation(_claimed(repro, [*extras.builds_run, failure.build]), failure, title, extras)
    if not repro.issue:
        heading = f"# {escape(title)} ({escape(str(failure.build) if failure.package else bisection.family)})"
        parts = [heading, about, *script, *behaviour, *window, *_stack_excerpt(failure, shown)]
    else:
        has_frames = re.search(r"#\d+:? +0x|Traceback", repro.claim.error)
        behaviour += [] if has_frames else _stack_excerpt(failure, shown)
        if extras.is_smaller:
            parts = [confirmation, *window, f"A smaller repro. {about}", *script, *behaviour]
        else:
            parts = [confirmation, *window, about, *behaviour, _folded("As run", *script)]
    if extras.one_pass:
        ir, one_pass = extras.one_pass
        parts.append(_folded("In one pass", _output(ir, "mlir"), fenced(one_pass, "shell")))
    if extras.original:
        parts.append(_as_a_script(extras.original))
    parts += [
        _folded("One command, for an empty folder", fenced(command.whole, "sh")),
        _folded("Output and stacks", *_evidence(failure, shown)),
        _folded("Environment, and the builds that were run", *_background(bisection, changes, failure, command)),
    ]
    return _within_limit(parts)


def unconfirmed_comment(bisection: Bisection, repro: Repro, tried: Sequence[Record], reproduces: bool | None) -> str:
    """For an issue whose window was not found. It says what was run, and no more."""
    headings = {True: "This reproduces", False: "This does not reproduce", None: "This could not be confirmed"}
    claimed = _claimed(repro, [record.build for record in tried])
    version = f" on {claimed}" if claimed else ""
    platforms = ", ".join(sorted({record.environment.platform for record in tried} - {""}))
    heading = f"**{escape(headings[reproduces] + version)}.**"
    rows = dict.fromkeys(
        f"| {escape(str(record.build))} | {escape(record.python)} | {escape(_ending(record))} |" for record in tried
    )
    table = "\n".join(["| Build | Python | Result |", "|---|---|---|", *rows])
    files = _files(repro.as_run(), listing(repro), "the issue")
    answer = " ".join(map(escape, _without_advice([bisection.answer, platforms and f"Run on {platforms}."])))
    return _within_limit([f"{heading} {answer}", table if rows else "", _folded("As run", *files)])


def _ending(record: Record) -> str:
    return "exit status 0" if record.outcome == "clean" else record.description


def _within_limit(parts: list[str]) -> str:
    """The least needed come last, and are the first to go."""
    kept, room = [], MOST_CHARACTERS
    for part in filter(None, parts):
        if len(part) + 2 <= room:
            kept.append(part.rstrip())
            room -= len(part) + 2
    return "\n\n".join(kept) + "\n"


def _without_advice(notes: Sequence[str]) -> list[str]:
    """A note keeps its other sentences."""
    sentences = ([each for each in re.split(r"(?<=\.) (?=[A-Z])", note) if not _ADVICE.search(each)] for note in notes)
    return [" ".join(kept) for kept in sentences if any(kept)]


def _claimed(repro: Repro, builds_run: Sequence[Build]) -> str:
    """The reporter's build as it was run: 3.6.0 calls itself 3.6.0rc20250718. Else a release was run in its place."""
    written = repro.claim.bad
    if not written:
        return ""
    spellings = [version_of(written), version_of(version_of(written).base_version)] if is_version(written) else []
    same = (build for version in spellings for build in builds_run if version_of(build.version) == version)
    return str(next(same, "")) or f"the release nearest to {f'{repro.claim.package} {written}'.strip()}"


def _confirmation(claimed: str, failure: Record, title: str, extras: Extras) -> str:
    """The reporter's own version is spoken of only if it was run."""
    seen = f"{failure.build}, Python {failure.python}" if failure.package else f"Python {failure.python}"
    if extras.reproduces is None or not claimed:
        return f"**This reproduces on {escape(seen)}:** {escape(title)}"
    if extras.reproduces:
        return f"**This reproduces on {escape(claimed)}:** {escape(title)}"
    return f"**This does not reproduce on {escape(claimed)}.** On {escape(seen)}: {escape(title)}"


def _remedies(extras: Extras) -> list[str]:
    lines = [f"**Pin** {escape(extras.pin[0])}, where it ran clean."] if extras.pin else []
    if extras.workarounds:
        heading = "**Workarounds.** With each of these, the original passed on the bad build:"
        lines.append(f"{heading}\n{bullets(map(str, extras.workarounds))}")
    return lines


def _as_a_script(original: Original) -> str:
    """Its block of packages comes last, so that the lines keep the numbers that the location gives."""
    repro, failure, command = original.repro.as_run(), original.failure, original.command
    shown = listing(repro, ["#"] * -listing(repro).shift)
    if block := script_block(repro, failure, command.pins):
        shown = replace(shown, text="\n".join([shown.text.rstrip(), "", *block]))
    where = command.archive or "the command below it"
    files = [
        *_files(repro, shown, where, folds=False),
        fenced(command.whole if command.archive else command.short, "shell"),
    ]
    message = message_of(failure) or failure.description
    return _folded(f"As a script: {repro.filename}, which the builds were bisected with", *files, _output(message))


def _script(repro: Repro, shown: ShownScript, command: Replay) -> list[str]:
    where = command.archive or "the command for an empty folder, below"
    return [*_files(repro, shown, where), fenced(command.short, "shell")]


def _files(repro: Repro, shown: ShownScript, where: str, *, folds: bool = True) -> list[str]:
    """Commands come after their inputs. What cannot be shown whole is in `where`."""
    own = {repro.filename: shown.text}
    texts = repro.files | own if repro.form == "shell" else own | repro.files
    lines_left, room, parts = MOST_LINES, MOST_SHOWN, []
    for name, whole in texts.items():
        text = without_weights(whole)
        is_own = name == repro.filename
        language = LANGUAGES.get(PurePath(name).suffix, repro.language if is_own else "text")
        lines = len((listing(repro).text if is_own else text).strip().splitlines())
        if not is_text(text) or len(text) > room:
            parts.append(escape(f"{name} is large, or not text. It is in {where}."))
            continue
        room -= len(text)
        if text != whole:
            parts.append(escape(f"The data in {name} is cut short here. The whole file is in {where}."))
        if folds and lines > lines_left:
            parts.append(_folded(f"{name} ({count(lines, 'line')})", fenced(text, language)))
        else:
            parts += [escape(f"{name}:"), fenced(text, language)]
            lines_left -= lines
    return parts


def _behaviour(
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
        start = next((n for n, (one, other) in enumerate(zip(*outputs, strict=False)) if one != other), 0)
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
            return _output(change.difference, "diff")
    if message := message_of(failure):
        return _output(shown.renumbered(message))
    output = failure.evidence.stdout.strip() or failure.evidence.stderr.strip()
    if not output or failure.outcome not in ("error", "clean"):
        return ""
    last_lines = shown.renumbered(output).splitlines()[-LAST_LINES:]
    return fenced("\n".join(line[:200] for line in last_lines))


def _for_a_maintainer(change: Change, failure: Record) -> Change:
    """Without advice, and with only those imported symbols that the failure or a suspect names."""
    evidence = failure.evidence
    reasons = [reason for suspect in change.suspects for reason in suspect.evidence]
    named = set(re.findall(r"\w+", " ".join([evidence.stderr, evidence.stack or "", *reasons])))
    symbols = change.symbols or Symbols()
    added, removed = (tuple(name for name in each if name in named) for each in (symbols.added, symbols.removed))
    linked = Symbols(added[:MOST_SYMBOLS], removed[:MOST_SYMBOLS])
    upstream = tuple(replace(pinned, notes=tuple(_without_advice(pinned.notes))) for pinned in change.upstream)
    # The file's name is ours.
    sentence = re.sub(r"^\S+ (?:\([^()]*\) (?=broke|was fixed)|(?=fails on ))", "It ", change.sentence)
    return replace(
        change, sentence=sentence, symbols=linked, upstream=upstream, notes=tuple(_without_advice(change.notes))
    )


def _edge(change: Change) -> str:
    """The first few of each kind of detail. The rest, and the builds' dates and commits, are in the folded part."""
    brief = replace(change, suspects=change.suspects[:MOST_SUSPECTS], notes=change.notes[:MOST_NOTES])
    lines = [line for line in brief.details if not line.startswith(("good: ", "bad: "))]
    lines += [f"upstream changes: {pinned.compare}" for pinned in change.upstream if pinned.compare]
    sentence = change.sentence.replace(f": {change.reason}", "") if change.reason else change.sentence
    return "\n".join([f"**{escape(sentence)}**", *(f"- {_with_links(line)}" for line in lines)])


def _location(build: str, location: Location, script: ShownScript, extras: Extras) -> list[str]:
    """Its sentences, with the diffs and the command folded below them."""
    sentences = _without_advice([*sentences_of(location), *remarks_of(location)])
    if not (extras.is_smaller or extras.original):
        sentences = list(map(script.renumbered, sentences))
    elif location.line:
        sentences[0] += " That line is in the original."
    where = f"**{escape(f'Where it goes wrong in {build}:')}**\n{bullets(sentences)}"
    if extras.one_pass and location.effect in ("fails", "hangs"):  # the reduction's own form is shown
        return [where]
    shown = [
        part for each in listings_of(location) for part in (escape(f"{each.title}:"), fenced(each.text, each.language))
    ]
    if location.ir:
        shown += ["The file that it reads:", fenced(location.ir, "mlir")]
    return [where, _folded(f"The IR at {' '.join(location.passes)}", *shown)]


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
            parts += [f"{name}:", _output(shown.renumbered(text))]
    if failure.evidence.stack:
        parts += [escape(f"Native frames, from {failure.evidence.stack_source}:"), _output(failure.evidence.stack)]
    if failure.evidence.last_pass and failure.evidence.ir:
        parts += [
            f"The last pass, {escape(failure.evidence.last_pass)}, was given:",
            _output(failure.evidence.ir, "mlir"),
        ]
    return parts


def _output(text: str, language: str = "text") -> str:
    return fenced(clip(without_weights(text), MOST_OUTPUT * 2 // 3, MOST_OUTPUT // 3), language)


def _background(bisection: Bisection, changes: list[Change], failure: Record, command: Replay) -> list[str]:
    others = f" All other packages are as of {command.pins.as_of}." if command.pins.as_of else ""
    parts = [
        escape(f"Python {failure.python} on {failure.environment.platform}, {failure.environment.system}."),
        escape(", ".join(command.pins.requirements) + "." + others) if command.pins.requirements else "",
    ]
    for change in changes:
        parts += [escape(change.sentence), "\n".join(f"- {_with_links(line.strip())}" for line in change.details)]
    steps = (f"| {escape(step.version)} | {step.taken_as} | {escape(str(step))} |" for step in bisection.trail)
    return [*parts, "\n".join(["| Build | Taken as | Result |", "|---|---|---|", *steps])]


def _folded(summary: str, *parts: str) -> str:
    if not parts:
        return ""
    return "\n\n".join(
        [f"<details><summary>{html.escape(' '.join(summary.split()))}</summary>", *filter(None, parts), "</details>"]
    )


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


def bug_report_name(bisection: Bisection, failure: Record | None) -> str:
    build = f"{failure.package or 'locks'}-{failure.version or 'new'}" if failure else "unconfirmed"
    name = f"bug-{bisection.repro}-{build}"
    name += f"-py{minor_of(bisection.python)}" if bisection.python else ""
    return re.sub(r"[^\w.+-]", "_", name)[:200] + ".md"
