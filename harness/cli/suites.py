"""`--suite`, as `matrix`, `check` and `bisect` take it."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from harness.analysis.suites.differences import steps_of
from harness.analysis.suites.failures import JUDGE, fields_of_test
from harness.analysis.suites.table import Column, SuiteTable, tables_of
from harness.analysis.suites.upgrade import upgrade_in
from harness.analysis.symptoms import judged_fields
from harness.axes.question import Question
from harness.cli.options import update_reports
from harness.cli.repro_options import staging_of
from harness.config.suites.reading import load_suite
from harness.model.errors import BadInput
from harness.model.records import Record
from harness.model.suites import Suite
from harness.model.versions import version_of
from harness.report import junit
from harness.report.suites import show_bisection, show_table
from harness.system.files import write_atomic
from harness.workflows.plan import Plan
from harness.workflows.session import Session
from harness.workflows.suites.matrix import between_builds, run_suite

# By their names in the parsed arguments. Each is about one repro, or one bug.
_FOR_ONE_REPRO = {
    "named": "FILE",
    "file": "FILE",
    "repro": "--repro",
    "run": "--run",
    "match": "--match",
    "flaky": "--flaky",
    "suspects": "--suspects",
    "commit": "--commit",
    "source": "--source",
    "build_command": "--build-command",
    "locate": "--pass",
    "workarounds": "--workarounds",
}


def add_suite(parser: ArgumentParser, *, with_junit: bool = False) -> None:
    add = parser.add_argument_group("a suite of tests").add_argument
    add("--suite", type=Path, metavar="FILE|DIR", help="pytest's or lit's tests, each with a verdict of its own")
    if with_junit:
        add("--junit", type=Path, metavar="FILE", help="write a case for each test, as JUnit's XML")


def suite_of(args: Namespace) -> Suite | None:
    junit_file = getattr(args, "junit", None)
    if not args.suite:
        if junit_file:
            raise BadInput("--junit goes with --suite. For a corpus, run it under pytest, as docs/repros.md says.")
        return None
    staging = staging_of(args)
    given = [option for name, option in _FOR_ONE_REPRO.items() if getattr(args, name, None)]
    if given := given + [f"--{kind}" for kind in staging.judging.kinds]:
        raise BadInput(f"{given[0]} is for one repro, and does not go with --suite. Give one test as FILE::TEST.")
    if junit_file and junit_file.exists() and not _is_our_junit(junit_file):
        raise BadInput(f"--junit: {junit_file} was not written by repro-matrix. Move it, or choose another name.")
    return load_suite(args.suite, staging)


def _is_our_junit(path: Path) -> bool:
    return path.is_file() and path.read_bytes()[: len(junit.OPENING)] in (b"", junit.OPENING.encode())


def document(records: list[Record], args: Namespace) -> dict[str, object]:
    """docs/suites.md describes each field."""
    cells = [judged_fields(record.variant.suite or "", record, JUDGE) for record in records if args.json]
    return {"cells": cells, "workarounds": [], "suites": [_summed_up(table, args) for table in tables_of(records)]}


def _summed_up(table: SuiteTable, args: Namespace) -> dict[str, object]:
    upgrade = upgrade_in(table, _today(table, args))
    changes = [
        {
            "kind": group[0].kind,
            "old": step.old.version,
            "new": step.new.version,
            "failure": group[0].description,
            "tests": [each.test for each in group],
        }
        for step in steps_of(table)
        for group in step.groups
    ]
    return {
        "suite": table.suite,
        "setting": table.setting,
        "changes": changes,
        "flaky": list(table.flaky),
        "today": upgrade and upgrade.today.version,
        "newest_safe": upgrade and upgrade.newest.version,
    }


def _today(table: SuiteTable, args: Namespace) -> Column | None:
    columns = {column.version: column for column in table.columns}
    name = build_named(args.good, columns) if args.good else None
    return columns[name] if name else None


def build_named(wanted: str, names: Collection[str]) -> str | None:
    """Which of these versions, or names of build trees, the user means. Two trees may end in the same folder."""
    versions = [name for name in names if version_of(name) == version_of(wanted)]
    folder = os.path.abspath(os.path.expanduser(wanted))
    trees = [name for name in names if folder.endswith(f"/{name}")]
    return max(versions or trees, key=len, default=None)


def write_junit(records: list[Record], args: Namespace) -> None:
    if args.junit:
        write_atomic(args.junit, junit.junit_xml(tables_of(records)))


def matrix(session: Session, suite: Suite, plan: Plan, args: Namespace) -> list[Record]:
    versions = [cell.build.tree_name or cell.build.version for cell in plan.cells]
    if args.good and not args.shard and not build_named(args.good, versions):
        raise BadInput(f"--good: {args.good} is not among the builds. Add it with --build.")
    records = run_suite(session, suite, plan, args.repeat, args.scheduler, between_builds)
    for table in tables_of(records):
        show_table(table, _today(table, args), session.terminal.show)
    session.terminal.document(document(records, args))
    write_junit(records, args)
    return records


def bisect(session: Session, suite: Suite, question: Question, args: Namespace) -> int:
    from harness.workflows.bug_reports import write_bug_report  # `matrix` needs neither
    from harness.workflows.suites.bisect import bisect_suite

    answer, terminal = bisect_suite(session, question, suite), session.terminal
    bisection = answer.bisection
    show_bisection(bisection, terminal.show)
    paths = [str(path) for each in answer.regressions if (path := write_bug_report(session, each, args.reports))]
    for shown in paths:
        terminal.say(f"Bug report: {shown}")
    terminal.document(
        {
            "changes": list(map(asdict, bisection.changes)),
            "probes": list(map(fields_of_test, answer.probes)),
            "answer": bisection.answer,
            "notes": bisection.notes,
            "header": None,
            "trail": list(map(asdict, bisection.trail)),
            "bug_report": paths[0] if paths else None,
            "bug_reports": paths,
            "flaky": answer.flaky,
        }
    )
    update_reports(session, args.reports)
    return 0 if bisection.answered else 1
