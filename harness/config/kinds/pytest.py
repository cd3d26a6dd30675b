"""A file of tests, which `python FILE` would only define."""

from __future__ import annotations

import ast
from dataclasses import replace
from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.config.mentions import Mentions, in_python, parse_python
from harness.model.repros import Repro, Rules

# Nothing is captured, so that a crash's last words are not lost. A test marked xfail is there to show its failure.
OPTIONS = ("-q", "-s", "--tb=native", "--runxfail", "--disable-warnings", "-p", "no:cacheprovider")
RULES = Rules(
    idle_statuses=(4, 5),  # no such test, and none collected
    idle_pattern=r"^(?:\d+ (?:skipped|deselected|warnings?),? )+in [\d.]+s",
    reports_on_stdout=True,
    packages=("pytest",),
)


class Pytest(Kind):
    """Reads a file of tests that it does not call itself."""

    name = "pytest"
    suffixes = (".py",)
    language = "python"

    def claims(self, path: Path, text: str) -> bool:
        if path.suffix.lower() != ".py" or "test" not in (path.name + text).lower():
            return False
        tree = parse_python(text)
        if tree is None:
            return False
        tests = {node.name for node in tree.body if _is_test(node) and isinstance(node, _DEFINITIONS)}
        steps = [node for node in tree.body if not isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom))]
        if any("pytest.main(" in ast.unparse(step) for step in steps):
            return True
        is_program = any(isinstance(step, ast.If) and "__main__" in ast.unparse(step.test) for step in steps)
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        starts_unittest = any("unittest.main(" in ast.unparse(step) for step in steps)
        calls_its_tests = bool(tests) and tests <= names
        if is_program or starts_unittest or calls_its_tests:
            return False
        if tests:
            return True

        # It has no test, but may have been meant to. As a script, it would pass for clean without running anything.
        is_named_so = path.stem.startswith("test_") or path.stem.endswith("_test")
        does_nothing = not any(isinstance(node, ast.Call) for step in steps for node in ast.walk(step))
        return is_named_so and (does_nothing or "pytest" in in_python(text).imports)

    def complete(self, repro: Repro, path: Path) -> Repro:
        filename = path.with_suffix(".py").name  # pytest collects no other
        return replace(repro, filename=filename, command=("python", "-m", "pytest", *OPTIONS, "%s"), rules=RULES)

    def mentions(self, repro: Repro) -> Mentions:
        return in_python(repro.source) | Mentions(paths=frozenset({"conftest.py", "pytest.ini"}))


def selecting(repro: Repro, test: str) -> Repro:
    """Only `FILE::TEST`."""
    command = (*repro.command[:-1], f"%s::{test.replace('%', '%%')}")
    return replace(repro, name=f"{repro.name}::{test}", command=command)


_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _is_test(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        is_case = node.name.startswith("Test") or any("TestCase" in ast.unparse(base) for base in node.bases)
        return is_case and any(map(_is_test, node.body))
    return isinstance(node, _DEFINITIONS) and node.name.startswith("test")
