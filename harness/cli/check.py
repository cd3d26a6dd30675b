"""`repro-matrix check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.analysis.news import news_of_repros, news_of_tests, unchecked_tests
from harness.analysis.overview import Overview
from harness.analysis.suites.differences import Difference
from harness.analysis.suites.failures import fields_of_test
from harness.cli import matrix, suites, watch
from harness.model.records import Record
from harness.model.suites import Suite
from harness.report.check import not_run_heading, outdated_header_notes, tally
from harness.store.results import Results
from harness.store.views import newest_per_cell
from harness.workflows.check import surprises_in, unexpected_passes, without_verdict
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
    outdated = outdated_header_notes(unexpected_passes(measured))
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


def _check_corpus(session: Session, plan: Plan, measured: MatrixRun, args: Namespace) -> int:
    terminal, records = session.terminal, [record for _, record in measured.cells]
    surprises, skipped = surprises_in(measured), plan.skipped | without_verdict(measured)
    lines = [f"{record.repro}, {record.build}, Python {record.python}: {found}" for record, found in surprises]
    for line in lines:
        terminal.show(line, "red")
    terminal.show(tally(records, len(surprises)), "bold")
    if skipped:
        terminal.show(not_run_heading(len(skipped)), "bold")
    for line in skipped_lines(skipped):
        terminal.show(f"  {line}")
    overview = Overview(session.results, records)
    if args.summary:
        _add_summary(args.summary, overview, [*plan.errors, *lines], skipped)
    listed = [{**overview.fields(record), "surprise": found} for record, found in surprises]
    terminal.document({**matrix.document(measured, overview), "surprises": listed, "skipped": skipped})
    return matrix.finish(session, plan, measured.shortfall, args) or int(bool(surprises))


def _add_summary(path: Path, overview: Overview, surprises: list[str], skipped: dict[str, str]) -> None:
    from harness.report.markdown import bullets
    from harness.report.tables import check_summary

    with path.open("a", encoding="utf-8") as file:
        file.write(check_summary(overview, surprises))
        if skipped:
            file.write(f"\n{not_run_heading(len(skipped))}\n\n{bullets(skipped_lines(skipped))}\n")


def run(args: Namespace) -> int:
    suite, baseline = suites.suite_of(args), watch.baseline_of(args)
    session, plan = matrix.plan_for(args, suite)
    if suite:
        return _check_suite(session, suite, plan, baseline, args)
    measured = run_matrix(session, plan, args.repeat, args.scheduler)
    if baseline:
        return _check_against(session, plan, measured, baseline, args)
    return _check_corpus(session, plan, measured, args)
