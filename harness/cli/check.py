"""`repro-matrix check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from harness.analysis.groups import builds_of, grouped
from harness.analysis.news import news_of_repros, news_of_tests, unchecked_tests
from harness.analysis.overview import Overview
from harness.analysis.suites.differences import Difference
from harness.analysis.suites.failures import fields_of_test
from harness.cli import matrix, suites, watch
from harness.model.records import Record
from harness.model.suites import Suite
from harness.store.results import Results
from harness.store.views import newest_per_cell
from harness.system.text import count
from harness.workflows.check import surprises_in, without_verdict
from harness.workflows.matrix import MatrixRun, run_matrix
from harness.workflows.plan import Plan, skipped_lines
from harness.workflows.session import Session
from harness.workflows.suites.matrix import run_suite, shortfall_of

EXAMPLES = """
repro-matrix check
repro-matrix check get_from_buffer --build iree@latest
repro-matrix check --build ../iree-build
repro-matrix check --suite tests --build iree@latest --baseline results --bisect
"""


def configure(parser: ArgumentParser) -> None:
    matrix.configure(parser)
    parser.add_argument("--summary", type=Path, metavar="FILE", help="add the surprises and the table, as Markdown")
    watch.add_watch(parser)
    parser.set_defaults(workarounds=False)  # no header says what to expect of them


def _tally(measured: MatrixRun, surprises: int) -> str:
    records = [record for _, record in measured.cells]
    runs = count(sum(record.has_verdict for record in records), "run")
    text = f"{count(surprises, 'surprise')} in {runs}." if surprises else f"{runs}, as expected."
    causes = Counter(record.verdict.obstacle or record.outcome for record in records if not record.has_verdict)
    if not causes:
        return text
    listed = ", ".join(f"{cause}: {number:,}" for cause, number in causes.most_common())
    if causes.total() == len(records) and not surprises:
        return f"No run had a verdict ({listed})."
    return f"{text} {causes.total():,} more had no verdict ({listed})."


def _not_run(skipped: dict[str, str]) -> str:
    return f"{count(len(skipped), 'repro')} {'was' if len(skipped) == 1 else 'were'} not run:"


def _not_run_notes(skipped: dict[str, str]) -> list[str]:
    return [f"Not run: {line}" for line in skipped_lines(skipped)]


def _check_suite(session: Session, suite: Suite, plan: Plan, baseline: Results | None, args: Namespace) -> int:
    """With no baseline, any failure fails it, even a flaky one, unless the suite expects it."""
    before = newest_per_cell(baseline.tests) if baseline else []

    def differences(records: list[Record]) -> list[Difference]:
        news = news_of_tests(before, records)
        return [*news.new, *news.fixed] if before else []

    records = run_suite(session, suite, plan, args.repeat, args.scheduler, differences)
    news = news_of_tests(before, records, sets_flaky_apart=bool(baseline))
    skipped = unchecked_tests(records, news)
    found = watch.report(session, plan, suite, news, args, fields=fields_of_test, notes=_not_run_notes(skipped))
    session.terminal.document({**suites.document(records, args), **found, "skipped": skipped})
    suites.write_junit(records, args)
    return matrix.finish(session, plan, shortfall_of(records), args) or int(bool(news.new))


def _check_against(session: Session, plan: Plan, measured: MatrixRun, baseline: Results, args: Namespace) -> int:
    records = [record for _, record in measured.cells]
    surprises = {id(record): how for record, how in surprises_in(measured)}
    checked = list(zip(records, measured.judges, strict=True))
    news = news_of_repros(newest_per_cell(baseline.records), checked, lambda record: id(record) in surprises)
    skipped, overview = plan.skipped | without_verdict(measured), Overview(session.results, records)
    # Such a fix may be no news, but its header stays wrong until it is edited.
    gone = [record for record, judge in checked if id(record) in surprises and judge.rule(record).is_good]
    outdated = [
        f"The header of {name} expects a failure on {builds_of(own)}, where it runs well."
        for name, own in grouped(gone, lambda record: record.repro).items()
    ]
    found = watch.report(
        session,
        plan,
        None,
        news,
        args,
        fields=overview.fields,
        describe=lambda record: surprises.get(id(record)),
        notes=[*plan.errors, *outdated, *_not_run_notes(skipped)],
    )
    session.terminal.document({**matrix.document(measured, overview), **found, "skipped": skipped})
    return matrix.finish(session, plan, measured.shortfall, args) or int(bool(news.new))


def run(args: Namespace) -> int:
    suite, baseline = suites.suite_of(args), watch.baseline_of(args)
    session, plan = matrix.plan_for(args, suite)
    if suite:
        return _check_suite(session, suite, plan, baseline, args)
    measured = run_matrix(session, plan, args.repeat, args.scheduler)
    if baseline:
        return _check_against(session, plan, measured, baseline, args)
    surprises = surprises_in(measured)
    lines = [f"{record.repro}, {record.build}, Python {record.python}: {found}" for record, found in surprises]
    for line in lines:
        session.terminal.show(line, "red")
    skipped = plan.skipped | without_verdict(measured)
    session.terminal.show(_tally(measured, len(surprises)), "bold")
    if skipped:
        session.terminal.show(_not_run(skipped), "bold")
    for line in skipped_lines(skipped):
        session.terminal.show(f"  {line}")
    overview = Overview(session.results, [record for _, record in measured.cells])
    if args.summary:
        from harness.report.markdown import escape
        from harness.report.tables import check_summary

        with args.summary.open("a", encoding="utf-8") as file:
            file.write(check_summary(overview, [*plan.errors, *lines]))
            if skipped:
                file.write(f"\n{_not_run(skipped)}\n\n")
                file.writelines(f"- {escape(line)}\n" for line in skipped_lines(skipped))
    listed = [{**overview.fields(record), "surprise": found} for record, found in surprises]
    session.terminal.document({**matrix.document(measured, overview), "surprises": listed, "skipped": skipped})
    return matrix.finish(session, plan, measured.shortfall, args) or int(bool(surprises))
