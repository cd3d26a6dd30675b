"""Lays a bug report out: as a new issue, or as a comment if the repro came from one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.model.bisections import Bisection, Change, locations_in
from harness.model.builds import Build
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.versions import is_version, minor_of, version_of
from harness.model.workarounds import FlagChange
from harness.report.bug_report.failure import behaviour_of, evidence_of, output_block, stack_excerpt
from harness.report.bug_report.files import files_of
from harness.report.bug_report.window import edge_in_brief, for_a_maintainer, without_advice
from harness.report.locations import listings_of, remarks_of, sentences_of
from harness.report.markdown import bullets, escape, fenced, folded, with_links
from harness.report.replay import Replay, ShownScript, listing, script_block
from harness.report.titles import message_of, title_of

MOST_CHARACTERS = 60_000  # GitHub takes 65,536, and the sender will add some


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
    changes = [for_a_maintainer(change, failure) for change in bisection.changes]
    links = (f"<{link}>" for link in extras.links if not re.search("[<>]", link))
    about = " ".join([*map(escape, without_advice(extras.remarks)), *links])
    places = [part for located in locations_in(changes) for part in _location(*located, shown, extras)]
    window = [*map(edge_in_brief, changes), *map(escape, without_advice(bisection.notes)), *places, *_remedies(extras)]
    script = _script(repro, shown, command)
    behaviour = behaviour_of(bisection, repro, failure, passing, shown)
    title = title_of(repro, failure, bisection.unit)
    confirmation = _confirmation(_claimed(repro, [*extras.builds_run, failure.build]), failure, title, extras)
    if not repro.issue:
        heading = f"# {escape(title)} ({escape(str(failure.build) if failure.package else bisection.family)})"
        parts = [heading, about, *script, *behaviour, *window, *stack_excerpt(failure, shown)]
    else:
        has_frames = re.search(r"#\d+:? +0x|Traceback", repro.claim.error)
        behaviour += [] if has_frames else stack_excerpt(failure, shown)
        if extras.is_smaller:
            parts = [confirmation, *window, f"A smaller repro. {about}", *script, *behaviour]
        else:
            parts = [confirmation, *window, about, *behaviour, folded("As run", *script)]
    if extras.one_pass:
        ir, one_pass = extras.one_pass
        parts.append(folded("In one pass", output_block(ir, "mlir"), fenced(one_pass, "shell")))
    if extras.original:
        parts.append(_as_a_script(extras.original))
    parts += [
        folded("One command, for an empty folder", fenced(command.whole, "sh")),
        folded("Output and stacks", *evidence_of(failure, shown)),
        folded("Environment, and the builds that were run", *_background(bisection, changes, failure, command)),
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
    files = files_of(repro.as_run(), listing(repro), "the issue")
    answer = " ".join(map(escape, without_advice([bisection.answer, platforms and f"Run on {platforms}."])))
    return _within_limit([f"{heading} {answer}", table if rows else "", folded("As run", *files)])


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
        *files_of(repro, shown, where, folds=False),
        fenced(command.whole if command.archive else command.short, "shell"),
    ]
    message = message_of(failure) or failure.description
    return folded(f"As a script: {repro.filename}, which the builds were bisected with", *files, output_block(message))


def _script(repro: Repro, shown: ShownScript, command: Replay) -> list[str]:
    where = command.archive or "the command for an empty folder, below"
    return [*files_of(repro, shown, where), fenced(command.short, "shell")]


def _location(build: str, location: Location, script: ShownScript, extras: Extras) -> list[str]:
    """Its sentences, with the diffs and the command folded below them."""
    sentences = without_advice([*sentences_of(location), *remarks_of(location)])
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
    return [where, folded(f"The IR at {' '.join(location.passes)}", *shown)]


def _background(bisection: Bisection, changes: list[Change], failure: Record, command: Replay) -> list[str]:
    others = f" All other packages are as of {command.pins.as_of}." if command.pins.as_of else ""
    parts = [
        escape(f"Python {failure.python} on {failure.environment.platform}, {failure.environment.system}."),
        escape(", ".join(command.pins.requirements) + "." + others) if command.pins.requirements else "",
    ]
    for change in changes:
        parts += [escape(change.sentence), "\n".join(f"- {with_links(line.strip())}" for line in change.details)]
    steps = (f"| {escape(step.version)} | {step.taken_as} | {escape(str(step))} |" for step in bisection.trail)
    return [*parts, "\n".join(["| Build | Taken as | Result |", "|---|---|---|", *steps])]


def bug_report_name(bisection: Bisection, failure: Record | None) -> str:
    build = f"{failure.package or 'locks'}-{failure.version or 'new'}" if failure else "unconfirmed"
    name = f"bug-{bisection.repro}-{build}"
    name += f"-py{minor_of(bisection.python)}" if bisection.python else ""
    return re.sub(r"[^\w.+-]", "_", name)[:200] + ".md"
