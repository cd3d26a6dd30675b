"""From whatever the user hands over to a repro. A report is read, shown and saved first, and a URL asked about."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.config.bundle import MAX_BYTES
from harness.config.corpus import corpus_files, find_repro
from harness.config.fields import read_limited
from harness.config.readers import MARKDOWN, NOTEBOOK, Form, form_of, is_url, read_report
from harness.config.repro import MAX_REPRO_BYTES, load_repro
from harness.model.digests import digest
from harness.model.errors import BadInput
from harness.model.repros import Repro
from harness.model.settings import Config, Staging
from harness.probe.confining import why_not
from harness.report.readings import as_it_was_read
from harness.report.terminal import Terminal
from harness.system.text import one_line

if TYPE_CHECKING:
    from harness.config.readers.reading import Reading, Report


def take(wanted: str, origin: str, config: Config, staging: Staging, terminal: Terminal) -> Repro:
    """`origin` is the option or the line that asked for it."""
    if is_url(wanted):
        repro = _from_tracker(wanted, config, staging, terminal)
    else:
        repro = _from_disk(wanted, origin, config, staging, terminal)
    if repro.issue and (why := why_not()):
        raise BadInput(f"{repro.filename} is from an issue, so it runs only confined, and {why}. Nothing was run.")
    if is_url(wanted) and not staging.yes:
        _ask(terminal)
    return repro


def _from_disk(wanted: str, origin: str, config: Config, staging: Staging, terminal: Terminal) -> Repro:
    """A folder that has no repro to run may have one report, and its attachments."""
    path = Path(wanted).expanduser()
    # A bare word means the corpus's repro of that name, even if a file here has it too.
    if os.path.isfile(path) and (path.suffix or wanted not in (each.stem for each in corpus_files(config.corpus))):
        text = read_limited(path, MAX_REPRO_BYTES).decode(errors="surrogateescape")
        if form := form_of(path, text):
            return _from_file(path, text, form, config, staging, terminal)
    try:
        return find_repro(wanted, config.corpus, origin, staging)
    except BadInput:
        files = path.iterdir() if os.path.isdir(path) else ()
        reports = [file for file in files if file.suffix in (*MARKDOWN, NOTEBOOK) and file.stem.lower() != "readme"]
        if len(reports) != 1 or not reports[0].is_file():
            raise
    return _from_disk(str(reports[0]), origin, config, staging, terminal)


def _from_file(path: Path, text: str, form: Form, config: Config, staging: Staging, terminal: Terminal) -> Repro:
    from harness.config.readers.attachments import Attachments  # an ordinary repro needs none of the readers
    from harness.config.readers.reading import Report

    if "\0" in text:
        raise BadInput(f"{path}:1: not readable as text. Save it as UTF-8.")
    text = text.encode(errors="surrogateescape").decode(errors="replace")
    attachments = Attachments.beside(path, text, staging.files)
    stem = path.resolve().parent.name if path.stem.lower() in ("issue", "readme") else path.stem
    report = Report(_file_name(stem), (text,), attachments.get, attachments.names)
    issue = one_line(path.name) if form == "issue" else ""
    reading = read_report(report, form, str(path), config)
    return _saved(reading, report, str(path), issue, staging, terminal)


def _from_tracker(url: str, config: Config, staging: Staging, terminal: Terminal) -> Repro:
    from harness.config.readers.attachments import Attachments
    from harness.config.readers.reading import Report
    from harness.sources.tracker import Tracker

    tracker = Tracker(url)
    if staging.offline:
        raise BadInput(f"--offline: {tracker.url} cannot be fetched. Save the issue as a Markdown file.")
    thread = tracker.thread(MAX_BYTES)
    posts = thread.posts
    attachments = Attachments(thread.attachments | {path.name: path for path in staging.files if path.is_file()})
    report = Report(
        name=_file_name(f"{tracker.repository}_{tracker.number}"),
        posts=tuple(post.text for post in posts),
        attachment=attachments.get,
        attachment_names=attachments.names,
        by_reporter=tuple(number for number, post in enumerate(posts) if post.author == posts[0].author),
        focus=next((number for number, post in enumerate(posts) if post.anchor == tracker.anchor), 0),
        repository=tracker.repository,
    )
    reading = read_report(report, "issue", tracker.url, config)
    reading.notes += thread.notes
    return _saved(reading, report, tracker.url, tracker.url, staging, terminal)


def _file_name(stem: str) -> str:
    return re.sub(r"[^\w-]+", "_", stem).strip("_-")[:60] or "issue"


def _saved(reading: Reading, report: Report, source: str, issue: str, staging: Staging, terminal: Terminal) -> Repro:
    """The saved file is what runs, so a correction of the user's counts, also where the report itself was unclear."""
    from harness.config.readers.saving import save

    if not reading.files:
        raise BadInput(f"{source}: {reading.problem}")
    saved = save(reading, staging.reports / "read" / report.name, digest(issue, report.posts[0], report.focus), issue)
    terminal.say(f"Read {source}, and saved it in {saved.folder}/")
    for name in reading.files:
        place = "as you corrected it" if name in saved.corrected else f"from {reading.places[name]}"
        terminal.say(f"  {name}, {place}")
    for note in reading.notes:
        terminal.warn(note)
    if reading.problem and reading.entry not in saved.corrected:
        raise BadInput(f"{source}: {reading.problem} Nothing was run.")
    entry = saved.folder / reading.entry
    given = tuple(path for path in staging.files if path.name not in reading.files)
    repro = load_repro(entry, replace(staging, files=given))
    notices = tuple(notice for notice in repro.notices if not notice.endswith(" with it"))  # as was just shown
    repro = replace(repro, issue=repro.issue or issue, notices=notices)
    for line in as_it_was_read(repro):
        terminal.say(line)
    return repro


def _ask(terminal: Terminal) -> None:
    if not sys.stdin.isatty():
        raise BadInput("this is a stranger's code, so nothing was run. Read it, and then add --yes.")
    terminal.say("Run it? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise BadInput("nothing was run.")
