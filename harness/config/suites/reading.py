"""From the path that --suite names to a suite."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

from harness.config.fields import read_limited
from harness.config.kinds.lit import Lit
from harness.config.repro import MAX_REPRO_BYTES, read_repro
from harness.config.suites import lit, pytest
from harness.model.digests import digest
from harness.model.errors import BadInput
from harness.model.repros import Repro
from harness.model.settings import Staging
from harness.model.suites import Suite

# Where no lit.cfg gives the suffixes, a file with one of these is a test if it has a RUN line.
USUAL_SUFFIXES = (".mlir", ".ll", ".py", ".test", ".td", ".pdll")
_RUN_LINE = re.compile(r"^\s*(?://|;|#)?[/;#]*\s*RUN:", re.MULTILINE)


def load_suite(given: Path, staging: Staging) -> Suite:
    path = Path(os.path.abspath(given.expanduser()))
    if not path.exists():
        hint = " For one test, give --repro." if "::" in str(given) else ""
        raise BadInput(f"--suite: there is no file or folder {given}.{hint}")
    root = _root(path)
    name = path.relative_to(root).as_posix()
    above = lit.config_above(path)
    files = list(lit.files_below(path, above)) if path.is_dir() else [(path, above)]

    tests, not_run, xfails, others = {}, {}, set(), []
    for file, config in files:
        test = file.relative_to(root).as_posix()
        try:
            source = _source_for_lit(file, config, is_named=file == path)
            if source is None:
                others.append(file)
                continue
            why_not, xfail = config.conditions(source)
            if why_not:
                not_run[test] = why_not
                continue
            repro = read_repro(file, config.substituted(source), Staging(files=staging.files), kind=Lit())
        except BadInput as error:  # one file that cannot be read hides no other
            not_run[test] = str(error).replace(f"{root}{os.sep}", "")
            continue
        tests[test] = replace(repro, name=test)
        xfails |= {test} if xfail else set()

    has_pytest = pytest.has_tests(others, pytest.settings_file(path)) or (others == [path] and path.suffix == ".py")
    if not (has_pytest or tests or not_run):
        raise BadInput(
            f"--suite: {given} has no tests. pytest's are in files like test_*.py, and lit's have RUN lines."
        )
    if staging.arguments and not has_pytest:
        raise BadInput(f"--arg and the words after -- are for pytest, and {given} has only lit's tests.")
    own = pytest.read_tests(path, root, name, [*tests, *not_run], staging) if has_pytest else Repro(name, "", "", "")
    whole = _with_needs_of(own, list(tests.values()), digest(not_run, sorted(xfails)))
    shown_root = os.path.relpath(root) if root.is_relative_to(Path.cwd()) or not given.is_absolute() else str(root)
    return Suite(whole, shown_root, has_pytest, tests, not_run, frozenset(xfails))


def _root(path: Path) -> Path:
    """As pytest has it: the folder of its settings, or else the current one, if the suite lies in that."""
    if settings := pytest.settings_file(path):
        return settings.parent
    if path.is_relative_to(Path.cwd()):
        return Path.cwd()
    return next(folder for folder in (*path.parents, path) if not (folder / "__init__.py").exists())


def _source_for_lit(file: Path, config: lit.LitConfig, *, is_named: bool) -> str | None:
    """None for a file that is not lit's. Among its `.py` files may be helpers, and pytest's tests."""
    if not (is_named or file.suffix in (config.suffixes or USUAL_SUFFIXES)):
        return None
    source = read_limited(file, MAX_REPRO_BYTES).decode(errors="surrogateescape")
    if file.suffix == ".py":
        return source if Lit().claims(file, source) else None
    return source if _RUN_LINE.search(source) or file.suffix in config.suffixes else None


def _with_needs_of(own: Repro, tests: list[Repro], conditions: str) -> Repro:
    """One environment serves every test. A tool that it lacks is only the trouble of the tests that run it."""
    every = [own, *tests]
    return replace(
        own,
        requirements=tuple(dict.fromkeys(text for repro in every for text in repro.requirements)),
        imports=tuple(sorted({name for repro in every for name in repro.imports})),
        tools=tuple(sorted({name for repro in every for name in repro.tools})),
        budget=max(repro.budget for repro in every if repro.command) if tests else own.budget,
        digest=digest([(repro.name, repro.digest) for repro in every], conditions),
        code_digest=digest([(repro.name, repro.code_digest) for repro in every], conditions),
    )
