"""Bisections for tests: in this process on builds that are made up, or by the real command with less patience."""

from types import SimpleNamespace

from harness.axes.question import Question
from harness.axes.versions import Versions
from harness.model.builds import Build
from harness.model.families import NO_FAMILY
from harness.model.repros import Cell, Repro
from harness.workflows.bisect.bisector import Bisector
from tests.support.lines import ending, repeated

REPRO = Repro("bug", "bug.py", "", "")


def ignore(*_, **__):
    return None


def made_up_session(run, stored=()):
    """`run` gives the record of a cell. Nothing is installed, and nothing is stored."""

    def run_all(requests, reuse):
        for number, (cell, repeat) in enumerate(requests):
            yield number, repeated(repeat, lambda cell=cell: run(cell))

    def known(cell):
        return next((record for record in stored if record.version == cell.build.version), None)

    return SimpleNamespace(
        choices=SimpleNamespace(budget=None),
        local=SimpleNamespace(jobs=1, run=run_all),
        measurer=SimpleNamespace(known=known, scrubber=lambda: str),
        results=SimpleNamespace(keep=lambda _, record: record, note_repro=ignore),
        terminal=SimpleNamespace(say=ignore, result=ignore),
        prefetcher=SimpleNamespace(resolve=ignore),
        backends=SimpleNamespace(interpreter=lambda _: SimpleNamespace(version="3.11.7")),
    )


def bisect_row(row, good=None, bad=None, *, builds=None, stored=(), **question):
    """The conclusion and the bisector, for toy 1.0, 2.0, ... that end as a row of ENDINGS says."""
    builds = builds or [Build("toy", f"{number}.0") for number in range(1, len(row) + 1)]
    by_version = {build.version: build for build in builds}

    def run(cell):
        letters = row[builds.index(cell.build)]  # a flaky build has an iterator of them
        return ending(next(iter(letters)), cell.build.version, package=cell.build.package)

    def cell_of(build):
        return Cell(REPRO, "3.11", build, NO_FAMILY, 1)

    axis = Versions(NO_FAMILY, builds, cell_of, python="3.11.7", good=by_version.get(good), bad=by_version.get(bad))
    bisector = Bisector(made_up_session(run, stored), Question(**question), REPRO)
    return bisector.search(axis), bisector


def changes_of(row, good=None, bad=None, **options):
    conclusion, _ = bisect_row(row, good, bad, **options)
    return [each.change for each in conclusion.found_changes]
