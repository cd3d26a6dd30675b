"""One test of a suite by itself: as the repro of a bug report, and as the command that triages it."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.analysis.suites.failures import lacked_by
from harness.axes.answers.conclusion import Conclusion
from harness.axes.question import Question
from harness.config.kinds.pytest import OPTIONS
from harness.config.suites.pytest import SETTINGS, read_tests
from harness.model.digests import digest
from harness.model.families import Family
from harness.model.repros import DEFAULT_BUDGET, Repro
from harness.model.settings import without_credentials
from harness.model.suites import Suite, encloses, file_of
from harness.model.versions import minor_of
from harness.system.files import local_path
from harness.workflows.session import Session
from harness.workflows.suites.searches import TestSearch


def repro_of_test(session: Session, suite: Suite, test: str, after: Sequence[str], family: Family) -> Repro:
    """With only the files that it needs, and none of the source of the package that is under test."""
    if test in suite.lit:
        return suite.lit[test]
    root, staging = Path(os.path.abspath(suite.root)), session.choices.staging
    staging = replace(staging, files=(*staging.files, *(root / file_of(item) for item in after)))
    repro = read_tests(root / file_of(test), root, file_of(test), (), staging)
    modules = [name.replace("-", "_").replace(".", "/") for name in (*family.packages, *family.modules)]
    sources = [f"{folder}{module}{suffix}" for module in modules for folder in ("", "src/") for suffix in ("", ".py")]
    sources = [source for source in sources if not encloses(source, test)]
    return replace(
        repro,
        name=test,
        files={name: text for name, text in repro.files.items() if not any(encloses(s, name) for s in sources)},
        command=("python", "-m", "pytest", *OPTIONS, *(item.replace("%", "%%") for item in (*after, test))),
        code_digest=digest(suite.name, test),  # so that its report replaces its own earlier one, and no other test's
    )


def command_for(session: Session, question: Question, suite: Suite, search: TestSearch, found: Conclusion) -> str:
    """The `triage` command, for the folder that the user is in."""
    assert found.exhibit
    change, failure = found.found_changes[0].change, found.exhibit.failure
    alone = repro_of_test(session, suite, search.test, search.after, found.exhibit.cell.family)
    folder, words = _repro_words(suite, search.test, search.after, alone.files)
    if not failure.is_tree or question.package:
        features = f"[{','.join(question.features)}]" if question.features else ""
        words += ["--package", (question.package or found.axis.heading.name) + features]
    if not failure.is_python:
        words += [
            "--python",
            minor_of(failure.python) if question.python in (None, failure.python) else question.python,
        ]
    good, bad = change.good or "", change.bad
    if failure.is_tree and folder:
        good, bad = os.path.relpath(good, folder), os.path.relpath(bad, folder)
    if search.difference.kind != "fails otherwise":
        words += ["--good", good]
    words += ["--bad", bad]
    if lacked := lacked_by(failure):  # or it would be respelled, or taken for the test's own mistake
        words += ["--match", lacked[1].lstrip("-")]
    command = shlex.join(["repro-matrix", "triage", *words, *_chosen_words(session, suite, folder)])
    return f"cd {shlex.quote(folder)} && {command}" if folder else command


def _repro_words(suite: Suite, test: str, after: Sequence[str], files: Collection[str]) -> tuple[str, list[str]]:
    """The folder to go to first, if any, and the words that name the test there. It needs the `files` of the root.

    A file that is named as a repro is run from its own folder, with what lies in that and with any --file beside it.
    A test that needs more of its project's layout is run as a command.
    """
    folder = PurePosixPath(file_of(test)).parent
    implied = [name for name in files if PurePosixPath(name).name in (*SETTINGS, "conftest.py", "__init__.py")]
    names = [PurePosixPath(name).name for name in implied]
    has_others = any(name not in implied and not encloses(str(folder), name) for name in files)
    is_nested = "__init__.py" in names or names.count("conftest.py") > 1
    is_in_between = any(PurePosixPath(name).parent not in (folder, PurePosixPath()) for name in implied)
    if test not in suite.lit and (after or has_others or is_nested or is_in_between):
        run = shlex.join(["python", "-m", "pytest", "-qs", "--tb=native", *after, test])
        return "" if suite.root == "." else suite.root, ["--run", run, *(f"--file={name}" for name in implied)]

    def shown(name: str) -> str:
        path = os.path.normpath(os.path.join(suite.root, name))
        return f"./{path}" if path.startswith("-") else path

    words = [shown(file_of(test)) + test.removeprefix(file_of(test))]
    return "", words if test in suite.lit else [*words, *(f"--file={shown(name)}" for name in implied)]


def _chosen_words(session: Session, suite: Suite, folder: str) -> list[str]:
    """The user's own options, as far as they decide what is installed and how it runs."""
    choices, options = session.choices, session.options

    def from_folder(place: str) -> str:
        path = local_path(place)
        if path and path.is_relative_to(Path.cwd()):
            return os.path.join(".", os.path.relpath(path, folder or "."))
        return without_credentials(place)

    words = [f"--with={from_folder(extra)}" for extra in (*choices.extras, *suite.repro.requirements)]
    words += [f"--env={variable.shown}" for variable in choices.env]
    words += [f"--find-links={from_folder(link)}" for link in options.links]
    words += [f"--like={choices.like.name}"] if choices.like else []
    budget = choices.budget or suite.repro.budget
    words += [f"--timeout={budget:g}"] if budget != DEFAULT_BUDGET else []
    flags = {
        "--no-index": options.no_index,
        "--nightly": choices.nightly,
        "--pre": choices.pre and not choices.nightly,
        "--deps=today": not choices.dated,
    }
    return words + [flag for flag, is_set in flags.items() if is_set]
