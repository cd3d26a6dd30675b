"""A syntax tree as text that a person would write."""

from __future__ import annotations

import ast
import io
import warnings
from collections.abc import Iterable


def parse(text: str) -> ast.Module | None:
    """None for what is no valid Python here, such as a `return` outside a function."""
    source = text.encode(errors="surrogateescape")
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "", "exec", dont_inherit=True)
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_statements(text: str, statements: Iterable[ast.stmt]) -> str:
    """Less the lines that these, which are of its own tree, stand on."""
    gone = {number for each in statements for number in range(each.lineno, (each.end_lineno or 0) + 1)}
    lines = io.StringIO(text, newline="")  # which ends them where Python does
    return "".join(line for number, line in enumerate(lines, 1) if number not in gone)


def render(tree: ast.Module) -> str:
    """Uses the tree up. A string of several lines stays so, since it is often the IR that the bug is about."""
    strings = _Strings()
    code = ast.unparse(ast.fix_missing_locations(strings.visit(tree)))
    code = "".join(f"{line}\n" for line in code.split("\n") if line.strip())
    return code.replace(_NEWLINE, "\n")


_NEWLINE = "\0"  # unparse escapes any other


class _Strings(ast.NodeTransformer):
    """Puts each string's own spelling in a name, which `unparse` writes as it is."""

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, str):
            return node
        lines = ["".join(repr(character)[1:-1] for character in line) for line in node.value.split("\n")]
        if node.value.strip().count("\n"):
            body = _NEWLINE.join(lines)
            if '"""' in body or body.endswith('"'):
                body = body.replace('"', '\\"')
            return ast.Name(f'"""{body}"""')
        if '"' in node.value:
            return ast.Name(repr(node.value))
        return ast.Name('"' + "\\n".join(lines) + '"')
