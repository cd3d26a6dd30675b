"""`repro-matrix matrix`."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace

from harness.analysis.overview import Overview
from harness.analysis.symptoms import judged_fields
from harness.cli import suites
from harness.cli.options import add_measuring, open_session, update_reports
from harness.cli.values import PYTHON, between
from harness.config.matrix import load_config
from harness.model.suites import Suite
from harness.workflows.matrix import MatrixRun, run_matrix
from harness.workflows.plan import Plan, Request, choose_profile, make_plan, skipped_lines
from harness.workflows.session import Session
from harness.workflows.suites.matrix import shortfall_of

EXAMPLES = """
repro-matrix matrix --profile quick
repro-matrix matrix my_crash.py --build 'msgspec>=0.14.2,<=0.15.1' --python 3.11
repro-matrix matrix --run 'iree-opt --canonicalize input.mlir' --build iree@latest:3
repro-matrix matrix input.mlir --build ../iree-build
repro-matrix matrix --suite tests --build iree@latest:3 --python 3.11
"""


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ArgumentTypeError(f"'{text}' is not a shard. Write I/N with I from 1 to N, such as 1/3")
    return int(found[1]), int(found[2])


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("named", nargs="*", metavar="FILE", help="repros, as for --repro")
    add = parser.add_argument_group("cells").add_argument
    add("--profile", metavar="NAME", help="a profile of matrix.yaml; the next three options replace its lists")
    add("--repro", action="append", default=[], metavar="NAME|FILE|FOLDER", help="also FILE::TEST")
    add("--python", type=PYTHON, action="append", default=[], metavar="3.11|PATH")
    add("--build", action="append", default=[], metavar="REQUIREMENT|DIR", help="also FAMILY, or NAME@latest[:N]")
    add("--good", metavar="VERSION|DIR", help="the build that --same-output, a factor or a suite compares with")
    add("--workarounds", action=BooleanOptionalAction, help="measure workarounds where a repro fails")
    add("--repeat", type=between(int, 1, 10_000), default=1, metavar="N", help="runs of each cell")
    add("--only-new", action="store_true", help="skip cells that any machine has measured")
    add("--shard", type=_shard, metavar="I/N", help="measure only this part of the matrix")
    add("--scheduler", metavar="ADDRESS", help="measure on this Dask cluster")
    suites.add_suite(parser, with_junit=True)
    add_measuring(parser)


def plan_for(args: Namespace, suite: Suite | None = None) -> tuple[Session, Plan]:
    repros = (*args.named, *args.repro)
    request = Request(args.profile, repros, tuple(args.python), tuple(args.build), args.shard, args.workarounds, suite)
    config = load_config(args.config)
    profile = choose_profile(config, request)
    session = open_session(args, config, nightly=profile.nightly, only_new=args.only_new, good=args.good)
    plan = make_plan(session, profile, request)
    for error in plan.errors:
        session.terminal.error(error)
    return session, plan


def document(measured: MatrixRun, overview: Overview) -> dict[str, object]:
    judged = zip(measured.cells, measured.judges, strict=True)
    return {
        "cells": [judged_fields(cell.repro.title, record, judge) for (cell, record), judge in judged],
        "workarounds": [overview.fields(record) for _, record in measured.workarounds],
    }


def finish(session: Session, plan: Plan, shortfall: str | None, args: Namespace) -> int:
    session.results.folder.mkdir(parents=True, exist_ok=True)  # so that an empty shard can be merged
    update_reports(session, args.reports)
    for problem in filter(None, [*plan.errors, shortfall]):
        session.terminal.error(problem)
    return 2 if plan.errors else int(bool(shortfall))


def run(args: Namespace) -> int:
    suite = suites.suite_of(args)
    session, plan = plan_for(args, suite)
    if suite:
        return finish(session, plan, shortfall_of(suites.matrix(session, suite, plan, args)), args)
    for line in skipped_lines(plan.skipped):
        session.terminal.warn(f"not run: {line}")
    measured = run_matrix(session, plan, args.repeat, args.scheduler)
    records = [record for _, record in (*measured.cells, *measured.workarounds)]
    overview = Overview(session.results, records)
    session.terminal.overview(overview)
    session.terminal.document(document(measured, overview))
    return finish(session, plan, measured.shortfall, args)
