"""Lets pytest collect a corpus as one test for each cell: `pytest -p harness.pytest_plugin repros`."""

from __future__ import annotations

import shlex
from collections.abc import Generator, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from harness.config.corpus import read_corpus
from harness.config.repro import is_repro
from harness.model.errors import BadInput, Inconclusive

if TYPE_CHECKING:
    from harness.model.repros import Cell
    from harness.workflows.plan import Plan
    from harness.workflows.session import Session

PLANNED: pytest.StashKey[tuple[Session, Plan]] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--matrix", default="", metavar="OPTIONS", help="options of `repro-matrix check`, quoted")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
    collectors = yield
    if _corpus_of(file_path, parent.config) and is_repro(file_path):
        # In place of pytest's own collector, which would import a script that is named on the command line.
        return [ReproFile.from_parent(parent, path=file_path)]
    return collectors


def _corpus_of(path: Path, config: pytest.Config) -> Path | None:
    """The nearest folder called repros. One that holds pytest's root counts only for the files directly in it."""
    for folder in path.parents:
        holds_root = config.rootpath.is_relative_to(folder)
        if folder.name == "repros" and (folder == path.parent or not holds_root):
            return folder
    return None


_read_corpus = cache(read_corpus)


def _planned(config: pytest.Config) -> tuple[Session, Plan]:
    from harness.cli import check, matrix
    from harness.cli.main import Parser

    if PLANNED not in config.stash:
        parser = Parser(prog="repro-matrix check", allow_abbrev=False)
        check.configure(parser)
        try:
            args = parser.parse_args(shlex.split(config.getoption("--matrix")))
            if args.suite or args.junit or args.baseline or args.bisect:
                raise BadInput("--matrix: --suite, --junit, --baseline and --bisect are only for `repro-matrix check`.")
            session, plan = matrix.plan_for(args)
        except (BadInput, Inconclusive) as error:
            pytest.exit(str(error), 2 if isinstance(error, BadInput) else 1)
        config.stash[PLANNED] = session, plan
    return config.stash[PLANNED]


class ReproFile(pytest.File):
    """A file of the corpus, which gives a test for each of its cells."""

    def collect(self) -> Iterator[CellTest]:
        session, plan = _planned(self.config)
        folder = _corpus_of(self.path, self.config)
        repro = _read_corpus(folder, exclude=session.config.exclude).members.get(self.path)
        if isinstance(repro, BadInput):
            # A failing test rather than a collection error, which would stop the other files' tests.
            yield CellTest.from_parent(self, name="header", cell=None, problem=str(repro))
            return
        if repro and repro.name in plan.skipped:
            test = CellTest.from_parent(self, name="no build", cell=None)
            test.add_marker(pytest.mark.skip(reason=plan.skipped[repro.name]))
            yield test
        for cell in plan.cells:
            if repro and cell.repro.digest == repro.digest:
                name = f"{cell.build.package}-{cell.build.version}-py{Path(cell.python).name}"
                yield CellTest.from_parent(self, name=name, cell=cell)


class CellTest(pytest.Item):
    """A test that one cell goes as its header expects. With no cell, it fails with the header's `problem`."""

    def __init__(self, *, cell: Cell | None, problem: str = "", **node: Any) -> None:
        super().__init__(**node)
        self.cell, self.problem = cell, problem

    def runtest(self) -> None:
        from harness.analysis.surprises import surprise
        from harness.judge.comparisons import is_compared
        from harness.workflows.matrix import run_matrix
        from harness.workflows.plan import Plan

        if self.cell is None:
            pytest.fail(self.problem, pytrace=False)
        session, plan = _planned(self.config)
        peers = [cell for cell in plan.cells if cell is not self.cell and is_compared(cell, self.cell)]
        measured = run_matrix(session, Plan([self.cell, *peers]))
        record, judge = measured.cells[0][1], measured.judges[0]
        self.user_properties += [("outcome", record.outcome), ("cached", record.filing.cached)]
        if record.outcome == "unavailable":
            pytest.skip(record.verdict.reason or "")
        has_answer = record.has_verdict or judge.shows_bug(record)
        problem = surprise(self.cell.repro, record, judge) if has_answer else f"inconclusive: {record.verdict.reason}"
        if problem:
            pytest.fail(f"{problem}\n{record.evidence.stderr}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.stem} {self.name}"
