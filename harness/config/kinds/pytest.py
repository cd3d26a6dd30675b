"""A file of tests, which `python FILE` would only define."""

from __future__ import annotations

import ast
import re
from dataclasses import replace
from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.config.mentions import Mentions, in_python, parse_python
from harness.model.repros import Repro, Rules

# Nothing is captured, so that a crash's last words are not lost. A test marked xfail is there to show its failure.
OPTIONS = ("-q", "-s", "--tb=native", "--runxfail", "--disable-warnings", "-p", "no:cacheprovider")
RULES = Rules(reports_on_stdout=True, packages=("pytest",))
# Calls that a file of tests makes at its top level too.
_SETS_UP = re.compile(
    r"(?:sys\.path|os\.environ|warnings|logging|faulthandler|pytest)\.|.*(?:seed|config|register|setdefault)"
    r"|(?:.*\.)?(?:set|enable|disable|use)(?:_|$|up)",
    re.IGNORECASE,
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
        is_named_so = path.stem.startswith("test_") or path.stem.endswith("_test")
        if tests:
            return "pytest" in in_python(text).imports or not _does_its_own_work(tree, is_named_so=is_named_so)

        # It has no test, but may have been meant to. As a script, it would pass for clean without running anything.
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


def uncalled_tests(text: str) -> list[str]:
    """The tests that a script defines and never names again."""
    tree = parse_python(text) if "test" in text.lower() and "unittest.main(" not in text else None
    if tree is None:
        return []
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    tests = [node.name for node in tree.body if _is_test(node) and isinstance(node, _DEFINITIONS)]
    return [name for name in tests if name not in names]


def _does_its_own_work(tree: ast.Module, *, is_named_so: bool) -> bool:
    """Whether the top level does more than set up tests, which makes the file a script.

    Fixtures are made before the tests, so even an assignment is work if it follows them. A file that is named as one of
    tests has the benefit of the doubt.
    """
    end = max(number for number, node in enumerate(tree.body) if _is_test(node)) + 1
    after = tree.body[end:]
    if is_named_so:
        return any(map(_is_action, after))
    return any(map(_is_action, tree.body)) or any(map(_calls, after))


def _is_action(node: ast.stmt) -> bool:
    """Whether a statement is there for its effect."""
    if isinstance(node, ast.If | ast.Try | ast.For | ast.While | ast.With):
        return any(map(_is_action, node.body))
    return isinstance(node, ast.Raise) or (isinstance(node, ast.Expr) and _calls(node))


def _calls(node: ast.stmt) -> bool:
    """Whether it calls anything, but to set something up."""
    if isinstance(node, _DEFINITIONS):
        return False
    calls = [ast.unparse(inner.func) for inner in ast.walk(node) if isinstance(inner, ast.Call)]
    if calls[:1] == ["print"]:
        calls = [name for name in calls if name != "print"]  # what it prints may be the work
    return bool(calls) and not _SETS_UP.match(calls[0])


def _is_test(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        is_case = node.name.startswith("Test") or any("TestCase" in ast.unparse(base) for base in node.bases)
        return is_case and any(map(_is_test, node.body))
    return isinstance(node, _DEFINITIONS) and node.name.startswith("test")
