"""Build trees: the folders beside the two that the user gave, in the natural order of their names."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from glob import glob

from harness.axes.axis import Axis, Heading, Side, bounds_of
from harness.axes.question import Question, Workspace, usual_python
from harness.builds.folders import FolderSource, TreeHistory, names_folder
from harness.model.builds import Build
from harness.model.errors import BadInput
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.search.line import Line, Point
from harness.system.text import count


def is_asked(question: Question) -> bool:
    """Beside a lock file or a virtual environment, a folder is taken for an environment too."""
    ends = [end for end in (question.good, question.bad) if end]
    existing = [end for end in ends if os.path.exists(os.path.expanduser(end))]
    return bool(existing) and all(names_folder(end) and not _has_installed_wheels(end) for end in existing)


def _has_installed_wheels(folder: str) -> bool:
    """A Python's own prefix is an environment as well, though nothing marks it as one."""
    return bool(glob("lib/python*/site-packages/*.dist-info", root_dir=os.path.expanduser(folder)))


def make_axis(session: Workspace, question: Question, repro: Repro) -> Folders:
    if question.asks_for_git:
        raise BadInput("--suspects, --commit and --source start from two releases, and do not apply to build trees.")
    history = session.sources[FolderSource].between(repro, question.good, question.bad, question.package)
    end = history.bad or history.good
    assert end
    if question.python:
        python = session.python(question.python)
    else:
        python = session.sources.pythons(history.family, end, [usual_python(session.config)])[0]

    def cell_of(build: Build) -> Cell:
        return session.cells.make(repro, python, history.family, build)

    return Folders(history, cell_of, session.backends.interpreter(cell_of(end)).version)


class Folders(Axis):
    """The axis of build trees. An answer names each by its folder."""

    def __init__(self, history: TreeHistory, cell_of: Callable[[Build], Cell], python: str) -> None:
        self._builds: Sequence[Build] = history.builds
        self._cell_of = cell_of
        line = Line(
            [Point(_folder(build), _folder(build)) for build in history.builds],
            good=history.builds.index(history.good) if history.good else None,
            bad=history.builds.index(history.bad) if history.bad else None,
        )
        scope = f"on Python {python}, in {count(len(history.builds), 'build tree')} of {history.family.name}"
        super().__init__(Heading(history.family.name, python, scope, bounds_of(line)), line)

    def cell(self, position: int) -> Cell:
        return self._cell_of(self._builds[position])

    def side(self, position: int, record: Record) -> Side:
        build = self._builds[position]
        return Side(build.package, _folder(build))


def _folder(build: Build) -> str:
    assert build.tree
    return build.tree.shown
