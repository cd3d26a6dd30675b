"""The statements at the top of a script that can be run ahead of it, and again by it, with the same effect."""

from __future__ import annotations

import ast
import sys

from harness.config.mentions import parse_python
from harness.model.repros import Repro


def preamble_of(repro: Repro) -> tuple[str, ...]:
    """Its first imports of packages, with the variables that it sets to constants before them. Each is one line.

    It ends at any other statement, since that may change what a later import does, as a change of `sys.path` would.
    The standard library is left to the script, so that scripts which differ only in that have the same preamble.
    """
    tree = parse_python(repro.source) if repro.language == "python" and not repro.command else None
    lines: list[str] = []
    needed = 0
    for statement in tree.body if tree else ():
        if isinstance(statement, ast.Import | ast.ImportFrom):
            if imports := _imports_of_packages(statement):
                lines += imports
                needed = len(lines)
        elif _sets_a_variable(statement):
            lines.append(ast.unparse(statement))
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            break
    return tuple(lines[:needed])


def is_import(statement: str) -> bool:
    return statement.startswith(("import ", "from "))


def _imports_of_packages(statement: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(statement, ast.Import):
        return [f"import {alias.name}" for alias in statement.names if _is_a_package(alias.name)]
    return [ast.unparse(statement)] if _is_a_package(statement.module or "") else []


def _is_a_package(module: str) -> bool:
    return module.partition(".")[0] not in sys.stdlib_module_names


def _sets_a_variable(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Subscript(mapping, ast.Constant())], ast.Constant()):
            return ast.unparse(mapping) == "os.environ"
        case ast.Expr(ast.Call(function, [ast.Constant(), ast.Constant()], [])):
            return ast.unparse(function) == "os.environ.setdefault"
    return False
