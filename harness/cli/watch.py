"""`check`, where it fails only for what is new: with --baseline, or for a suite."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict

from harness.analysis.news import News
from harness.analysis.suites.differences import Difference
from harness.cli.options import open_results
from harness.cli.values import FOLDER
from harness.model.errors import BadInput
from harness.model.records import Record
from harness.model.suites import Suite
from harness.report import news as wording
from harness.report.suites import show_bisection, show_sections
from harness.report.terminal import Terminal
from harness.store.codec import Fields
from harness.store.results import Results
from harness.workflows.plan import Plan
from harness.workflows.session import Session
from harness.workflows.watch import Bisected, bisect_news


def add_watch(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what is new").add_argument
    add("--baseline", type=FOLDER, metavar="RESULTS", help="fail only for what these results do not have; list fixes")
    add("--bisect", action="store_true", help="with --baseline: bisect what is new, and write its bug reports")


def baseline_of(args: Namespace) -> Results | None:
    """It is read before anything is run, so it may be the folder that the results go to."""
    if args.bisect and not args.baseline:
        raise BadInput("--bisect searches from a baseline's builds. Give its results folder with --baseline.")
    if not args.baseline:
        return None
    terminal = Terminal(json_only=args.json)
    baseline = open_results(args.baseline, terminal, must_exist=True)
    if not (baseline.tests if args.suite else baseline.records):
        terminal.warn(f"{args.baseline} has no {'tests' if args.suite else 'repros'} yet, so every failure is new")
    return baseline


def report(
    session: Session,
    plan: Plan,
    suite: Suite | None,
    news: News,
    args: Namespace,
    *,
    fields: Callable[[Record], Fields],
    describe: wording.Describe = lambda _: None,
    notes: Sequence[str] = (),
) -> dict[str, object]:
    """Shows the news, bisects it if asked, and adds both to the summary. Returns its part of the JSON document."""
    terminal, sections = session.terminal, wording.sections_of(news, describe)
    show_sections(sections, terminal.show)
    found = bisect_news(session, news.new, plan.cells, suite, args.reports) if args.bisect else Bisected()
    for bisection in found.bisections:
        show_bisection(bisection, terminal.show)
    for path in found.bug_reports:
        terminal.say(f"Bug report: {path}")
    notes = [*found.notes, *notes]
    for note in notes:
        terminal.show(note)
    terminal.show(f"\n{wording.headline(news)}", "bold")
    if args.summary:
        reports = [path.read_text(encoding="utf-8") for path in found.bug_reports]
        with args.summary.open("a", encoding="utf-8") as file:
            file.write(wording.summary_markdown(wording.headline(news), sections, found.bisections, notes, reports))

    def listed(each: Difference, **more: str) -> Fields:
        return {**fields(each.sides[-1]), **more, "since": each.old and each.old.version}

    def surprise(each: Difference) -> str:
        return describe(each.sides[-1]) or f"{each.kind}: {each.description}"

    return {
        "surprises": [listed(each, surprise=surprise(each)) for each in news.new],
        "fixed": list(map(listed, news.fixed)),
        "known": list(dict.fromkeys(record.repro for record in news.known)),
        "flaky": list(dict.fromkeys(record.repro for record in news.flaky)),
        "no_longer_run": list(dict.fromkeys(each.test for each in news.stopped)),
        "changes": [asdict(change) for bisection in found.bisections for change in bisection.changes],
        "bug_reports": list(map(str, found.bug_reports)),
    }
