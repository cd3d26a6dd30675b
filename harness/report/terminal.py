"""Everything shown in a terminal. Results go to stdout, unless that is reserved for JSON; the rest to stderr."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from textwrap import indent

from rich.console import Console
from rich.text import Text

from harness.analysis.by_build import build_tables
from harness.analysis.changes import CELL_KINDS, Changes
from harness.analysis.moves import Adviser
from harness.analysis.overview import Overview, Topic
from harness.analysis.summaries import summarise
from harness.analysis.symptoms import symptom_of
from harness.analysis.table import BugTable, Entry, table_of
from harness.judge import known_judge
from harness.model.bisections import Bisection, locations_in
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.repros import Cell
from harness.report.advice import in_one_line
from harness.report.charts import Chart, chart_of, charts_of
from harness.report.locations import listings_of, remarks_of, sentences_of
from harness.report.progress import Board
from harness.report.sentences import plain_sentences
from harness.system.text import count, one_line, printable, without_userinfo
from harness.system.waits import watch_waits

COLOURS = {"clean": "green", "hang": "bold magenta", "fatal": "bold red", "segfault": "bold red", "error": "yellow"}
COLOURS |= {"unavailable": "dim", "inconclusive": "bold cyan", "wrong": "bold yellow"}

BAR_COLOURS = {"good": "green", "bad": "red", "skipped": "dim"}
BAR_WIDTH = 40
MOST_TABLES = 6
MOST_ROWS = 30  # a longer table keeps only the builds around the bug's edges, and the newest


def styled(text: str, style: str = "") -> Text:
    """Text that rich will not read as markup, and a terminal not as escapes."""
    return Text(without_userinfo(printable(text)), style)


class _Console(Console):
    """A console that leaves a closed pipe to the command."""

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich's own way would exit past the clean-up, with status 1


class Terminal:
    """All that a command prints. With `json_only`, stdout carries the one JSON document and nothing else."""

    def __init__(self, *, json_only: bool = False) -> None:
        self._err = _Console(stderr=True, soft_wrap=True, highlight=False)
        self._out = self._err if json_only else _Console(soft_wrap=True, highlight=False)
        self._json_only = json_only
        self._warned: set[str] = set()
        self._board = Board(self._err)
        watch_waits(self._board.log_waits)

    def say(self, text: str) -> None:
        self._err.print(styled(text))

    def warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._err.print(styled("note: ", "yellow") + styled(text))

    def error(self, text: str) -> None:
        self._err.print(styled("error: ", "bold red") + styled(text))

    def show(self, text: str = "", style: str = "") -> None:
        self._out.print(styled(text, style))

    def document(self, value: object) -> None:
        if self._json_only:
            sys.stdout.write(json.dumps(value, indent=1) + "\n")

    def result(self, record: Record, prefix: str = "", *, judged: bool = False, wrong: bool = False) -> None:
        """A run that a criterion has yet to be `judged` by is not called clean, since it may be the bug.

        One that failed its own check is `wrong`, and not an error.
        """
        build = f"{record.build.title}  " if record.package else ""
        detail = _own_line(record) + (record.verdict.signature or record.verdict.reason or "")
        times = f" x{record.runs}" if record.runs > 1 else ""
        timing = f"  {record.measures.seconds:.1f} s{times}" if record.measures.seconds else ""
        outcome = styled(
            f"{record.label} at exit" if record.verdict.phase == "exit" else record.label, COLOURS[record.outcome]
        )
        if wrong:
            outcome = styled("wrong", COLOURS["wrong"])
        if judged and record.outcome == "clean":
            outcome = styled("exit 0")
            detail = f"{record.measures.peak_mb:,} MB" if record.measures.peak_mb else ""
        line = styled(f"{prefix}  {record.name}  {build}Python {record.python}  ") + outcome
        self._err.print(line + styled(f"{timing}  {one_line(detail)}".rstrip(), "dim"))

    def under_way(self, cell: Cell) -> AbstractContextManager[None]:
        build = f" on {cell.build}" if cell.build.package else ""
        return self._board.under_way(one_line(f"{cell.repro.name}{build}, Python {Path(cell.python).name}"))

    @contextmanager
    def progress(self, total: int | None) -> Iterator[Callable[[Cell, Record], None]]:
        """A line for each cell that was run, and below them what is running now."""
        done = 0

        def advance(cell: Cell, record: Record) -> None:
            nonlocal done
            done += 1
            if not record.filing.cached and (record.outcome != "unavailable" or record.measures.seconds):
                wrong = record.failed and symptom_of(record, known_judge(cell.repro).rule(record)) == "wrong"
                self.result(record, f"[{done}/{total}]", judged=bool(cell.repro.judging.kinds), wrong=wrong)
            self._board.advance()

        with self._board.showing(total):
            yield advance

    def overview(self, overview: Overview) -> None:
        """A table for each bug. Of many bugs, the one that shows most widely has a table and each other a line."""
        topics, adviser = overview.by_bug, Adviser(overview)
        in_full = topics if len(topics) <= MOST_TABLES else topics[:1]
        for topic in in_full:
            self._bug(overview, topic, adviser)
        if others := topics[len(in_full) :]:
            self._in_brief(overview, others)
        self.show()
        for hint in {r.evidence.stack_source for r in overview.records if r.evidence.missing_tool}:
            self.warn(hint or "")

    def _bug(self, overview: Overview, topic: Topic, adviser: Adviser) -> None:
        self.show()
        self.show(topic.title, "bold underline")
        table = table_of(overview, topic, every_build=True)
        self._table(table if len(table.rows) <= MOST_ROWS else table_of(overview, topic))
        for chart in charts_of(overview, topic):
            self._chart(chart)
        self.show()
        for setting, finding in topic.findings.items():
            apart = "" if setting == finding.family else f"{setting}: "
            for sentence in plain_sentences(finding, overview.symptoms):
                self.show(f"  {apart}{sentence}", "bold" if finding.affected else "")
            if move := adviser.for_bug(finding):
                self.show(f"  {apart}{in_one_line(move)}")
        for workaround in topic.workarounds:
            of_repro = f" of {workaround.repro}" if len(topic.repros) > 1 else ""
            self.show(f"  workaround {workaround.name}{of_repro} {workaround.verdict}: {workaround.summary}")

    def _table(self, table: BugTable) -> None:
        """Laid out by hand, since a table that fits itself to a narrow terminal cuts versions short."""
        notes = table.notes

        def shown(entry: Entry | None) -> Text:
            if entry is None:
                return styled("-")
            return styled(f"{entry.label} [{notes[entry.why]}]" if entry.why else entry.label, COLOURS[entry.style])

        heading = [styled("Python", "bold"), *(styled(python, "bold") for python in table.pythons)]
        bodies = [[[styled(row.title), *map(shown, row.entries)] for row in each.rows] for each in table.sections]
        widths = [max(cell.cell_len for cell in column) for column in zip(heading, *chain(*bodies), strict=True)]

        def show_row(row: list[Text]) -> None:
            line = Text("  ")
            for cell, width in zip(row, widths, strict=True):
                line += cell + Text(" " * (width + 2 - cell.cell_len))
            line.rstrip()
            self._out.print(line)

        show_row(heading)
        for section, body in zip(table.sections, bodies, strict=True):
            if section.repros != (table.title,):
                self.show(", ".join(section.repros), "bold")
            for row in body:
                show_row(row)
        for why, number in notes.items():
            self.show(f"  [{number}] {one_line(why)}", "dim")
        if table.left_out:
            self.show(f"  The report has {count(table.left_out, 'more build')}.", "dim")

    def _in_brief(self, overview: Overview, topics: list[Topic]) -> None:
        self.show(f"\n{count(len(topics), 'more bug')}. For the table of one, give its repro's name.", "bold underline")
        tables = build_tables(overview)
        names = [min((repro.name for repro in topic.repros), key=len) for topic in topics]
        for name, topic in sorted(zip(names, topics, strict=True), key=lambda pair: pair[0]):
            summary = summarise(topic, overview.symptoms, tables)
            line = styled(f"  {name:<{max(map(len, names))}}  ")
            if summary.symptoms:
                line += Text(", ").join(styled(word, COLOURS[style]) for word, style in summary.symptoms.items())
                line += styled(" on " + "; ".join(f"{setting} {builds}" for setting, builds in summary.windows.items()))
            else:
                labels = sorted({overview.symptoms.word(record) for record in topic.records})
                line += styled(f"not seen ({', '.join(labels)})", "dim")
            self._out.print(line)
        unanswered = [
            r for topic in topics for r in topic.records if not (r.has_verdict or overview.symptoms.is_bug(r))
        ]
        for reason, cells in Counter(map(_cause, unanswered)).most_common(10):
            self.show(f"  {count(cells, 'cell')} {reason}", "dim")

    def _chart(self, chart: Chart) -> None:
        self.show(f"\n  {chart.title}")
        for bar in chart.bars:
            length = max(1, round(bar.percent / 100 * BAR_WIDTH))
            drawn = styled("#" * length, BAR_COLOURS[bar.taken_as])
            self._out.print(styled(f"  {bar.label:<22} ") + drawn + styled(f" {bar.text}"))

    def record(self, record: Record) -> None:
        self.show(
            f"{record.label} in phase {record.verdict.phase}" if record.verdict.phase else record.label,
            COLOURS[record.outcome],
        )
        facts = {
            "signature": record.verdict.signature,
            "reason": record.verdict.reason,
            "last pass": record.evidence.last_pass,
        }
        for name, value in {**facts, "stack": record.evidence.stack_source}.items():
            if value:
                self.show(f"{name}: {value}")
        texts = {
            "Python frames": record.evidence.python_stack,
            "stack": record.evidence.stack,
            "IR": record.evidence.ir,
            "stdout": record.evidence.stdout,
            "stderr": record.evidence.stderr,
        }
        for name, text in texts.items():
            if text:
                self.show(f"\n--- {name}", "bold")
                self.show(text.rstrip())

    def bisection(self, bisection: Bisection) -> None:
        self.show("\nTrail", "bold")
        for step in bisection.trail:
            self.show(f"  {step.version:<26} {step.taken_as:<8} {step}")
        if chart := chart_of(bisection):
            self._chart(chart)
        self.show()
        if not bisection.changes:
            self.show(bisection.answer, "bold")
        for change in bisection.changes:
            self.show(change.sentence, "bold")
            for line in change.details:
                self.show(f"  {line}")
            if change.difference:
                self.show(indent(change.difference, "    "))
        for note in bisection.notes:
            self.show(note)
        for build, location in locations_in(bisection.changes):
            self.location(location, build)

    def location(self, location: Location, build: str) -> None:
        self.show(f"\nWhere it goes wrong in {build}", "bold")
        for line in (*sentences_of(location), *remarks_of(location)):
            self.show(f"  {line}")
        for listing in listings_of(location):
            self.show(f"  {listing.title}:")
            self.show(indent(listing.text, "    "))

    def changes(self, changes: Changes) -> None:
        for kind, transitions in changes.kinds.items():
            if transitions:
                self.show(CELL_KINDS[kind], {"regressed": "bold red", "fixed": "bold green"}.get(kind, "bold"))
            for transition in transitions:
                self.show(f"  {transition.cell}: {transition.summary}")
        self.show(changes.headline)


def _own_line(record: Record) -> str:
    """Where in the repro itself the run was, as `bug.py:3: `."""
    found = re.search(r'^> File "(.*)", line (\d+)', record.evidence.python_stack or "", re.MULTILINE)
    return f"{found[1]}:{found[2]}: " if found else ""


def _cause(record: Record) -> str:
    if record.verdict.obstacle == "no wheel":
        return f"{record.outcome}: no wheel for that Python"
    return f"{record.outcome}: {record.verdict.reason}"
