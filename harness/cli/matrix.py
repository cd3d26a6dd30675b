"""`repro-matrix matrix`."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace

from harness.cli.options import PYTHON, add_measuring, between, open_session, update_reports
from harness.report.overview import Overview
from harness.store.codec import record_fields
from harness.workflows.matrix import Outcome, run_matrix
from harness.workflows.plan import Plan, Request, make_plan
from harness.workflows.session import Session


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ArgumentTypeError(f"'{text}' is not a shard. Write I/N with I from 1 to N, such as 1/3")
    return int(found[1]), int(found[2])


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("cells").add_argument
    add("--profile", metavar="NAME", help="a profile of matrix.yaml; the next three options replace its lists")
    add("--repro", action="append", default=[], metavar="NAME|FILE")
    add("--python", type=PYTHON, action="append", default=[], metavar="3.11|PATH")
    add("--build", action="append", default=[], metavar="REQUIREMENT", help="also FAMILY, or NAME@latest[:N]")
    add("--workarounds", action=BooleanOptionalAction, help="measure workarounds where a repro fails")
    add("--repeat", type=between(int, 1, 10_000), default=1, metavar="N", help="runs of each cell")
    add("--only-new", action="store_true", help="skip cells that any machine has measured")
    add("--shard", type=_shard, metavar="I/N", help="measure only this part of the matrix")
    add("--scheduler", metavar="ADDRESS", help="measure on this Dask cluster")
    add_measuring(parser)


def plan_for(args: Namespace) -> tuple[Session, Plan]:
    session = open_session(args)
    session.only_new = args.only_new
    request = Request(
        args.profile, tuple(args.repro), tuple(args.python), tuple(args.build), args.shard, args.workarounds
    )
    plan = make_plan(session, request)
    for error in plan.errors:
        session.terminal.error(error)
    return session, plan


def document(outcome: Outcome) -> dict[str, object]:
    parts = {"cells": outcome.cells, "workarounds": outcome.workarounds}
    return {name: [record_fields(record) for _, record in measured] for name, measured in parts.items()}


def finish(session: Session, plan: Plan, outcome: Outcome, args: Namespace) -> int:
    session.results.folder.mkdir(parents=True, exist_ok=True)  # so that an empty shard can be merged
    update_reports(session, args.reports)
    for problem in filter(None, [*plan.errors, outcome.shortfall]):
        session.terminal.error(problem)
    return 2 if plan.errors else int(bool(outcome.shortfall))


def run(args: Namespace) -> int:
    session, plan = plan_for(args)
    outcome = run_matrix(session, plan, args.repeat, args.scheduler)
    records = [record for _, record in (*outcome.cells, *outcome.workarounds)]
    session.terminal.overview(Overview(session.results, records))
    session.terminal.document(document(outcome))
    return finish(session, plan, outcome, args)
