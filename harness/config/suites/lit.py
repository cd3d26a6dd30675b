"""Which files are lit's tests, and which of them it would run, by lit's own conventions.

A project's lit.cfg.py is a program that needs its build tree, so it is read and never run. What it states outright
counts: a literal value, at its top level.
"""

from __future__ import annotations

import ast
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from harness.config.mentions import parse_python
from harness.system.files import is_clutter

CONFIGS, LOCAL_CONFIGS = ("lit.cfg.py", "lit.cfg"), ("lit.local.cfg.py", "lit.local.cfg")
_DIRECTIVE = re.compile(r"\b(REQUIRES|UNSUPPORTED|XFAIL|END)[:.](.*)")


@dataclass(frozen=True)
class LitConfig:
    """The settings that hold in one folder. With no `suffixes`, a file's RUN lines say whether it is a test."""

    suffixes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ("Inputs",)
    unsupported: bool = False
    features: tuple[str, ...] = ("shell", f"system-{platform.system().lower()}")
    substitutions: tuple[tuple[str, str], ...] = ()

    def within(self, folder: Path) -> LitConfig:
        """With what the folder's own files add."""
        config = self
        for file in filter(Path.is_file, (folder / name for name in (*CONFIGS, *LOCAL_CONFIGS))):
            tree = parse_python(file.read_text(errors="replace"))
            for statement in tree.body if tree else ():
                with suppress(ValueError, TypeError):  # its value is computed
                    config = config._after(statement)
        return config

    def _after(self, statement: ast.stmt) -> LitConfig:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name("config"), name)], value):
                return self._with(name, ast.literal_eval(value), adding=False)
            case ast.AugAssign(ast.Attribute(ast.Name("config"), name), _, value):
                return self._with(name, ast.literal_eval(value), adding=True)
            case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(ast.Name("config"), name), method), [value])):
                if method in ("add", "append"):
                    return self._with(name, [ast.literal_eval(value)], adding=True)
                if method in ("update", "extend"):
                    return self._with(name, ast.literal_eval(value), adding=True)
        return self

    def _with(self, name: str, value: Any, *, adding: bool) -> LitConfig:
        match name:
            case "unsupported":
                return replace(self, unsupported=bool(value))
            case "suffixes":
                return replace(self, suffixes=(*self.suffixes * adding, *map(str, value)))
            case "excludes":
                return replace(self, excludes=(*self.excludes * adding, *map(str, value)))
            case "available_features":
                return replace(self, features=(*self.features, *map(str, value)))
            case "substitutions":
                return replace(self, substitutions=(*self.substitutions, *((str(a), str(b)) for a, b in value)))
        return self

    def substituted(self, source: str) -> str:
        """The text, with the project's own substitutions written out in its RUN lines."""

        def written_out(line: re.Match[str]) -> str:
            text = line[0]
            for name, value in self.substitutions:
                text = text.replace(name, value)
            return text

        return re.sub(r"\b(?:RUN|DEFINE|REDEFINE):.*", written_out, source)

    def conditions(self, source: str) -> tuple[str | None, bool]:
        """Why lit would not run the test, if it would not, and whether it would expect it to fail."""
        from lit.BooleanExpression import BooleanExpression  # lit is slow to import

        why_not, xfail = "its folder's lit.local.cfg says that it is unsupported" if self.unsupported else None, False
        for keyword, expression in _expressions(source):
            try:
                holds = expression == "*" or BooleanExpression.evaluate(expression, self.features)
            except ValueError:
                return f"lit cannot read {keyword}: {expression}", False
            if holds == (keyword == "UNSUPPORTED") and keyword != "XFAIL":
                why_not = why_not or f"{keyword}: {expression}"
            xfail = xfail or (keyword == "XFAIL" and holds)
        return why_not, xfail


def _expressions(source: str) -> Iterator[tuple[str, str]]:
    for found in _DIRECTIVE.finditer(re.sub(r"\\\n.*?\b(?:REQUIRES|UNSUPPORTED|XFAIL):", " ", source)):
        if found[0].strip() == "END.":
            return
        if found[1] != "END" and found[0].startswith(f"{found[1]}:"):
            yield from ((found[1], part.strip()) for part in found[2].split(",") if part.strip())


def config_above(path: Path) -> LitConfig:
    """That of the folder which holds `path`, from the nearest lit.cfg down."""
    folders = list(path.parents)
    top = next((n for n, folder in enumerate(folders) if any((folder / name).is_file() for name in CONFIGS)), 0)
    config = LitConfig()
    for folder in reversed(folders[: top + 1]):
        config = config.within(folder)
    return config


def files_below(folder: Path, above: LitConfig) -> Iterator[tuple[Path, LitConfig]]:
    """Every file that is not excluded, with the settings of its folder."""
    config = above.within(folder)
    for path in sorted(folder.iterdir()):
        is_excluded = any(fnmatchcase(path.name, pattern) for pattern in config.excludes)
        if is_excluded or path.name.startswith(".") or path.name in (*CONFIGS, *LOCAL_CONFIGS):
            continue
        if path.is_file():
            yield path, config
        elif path.is_dir() and not (path.is_symlink() or is_clutter(path) or path.name == "Output"):
            yield from files_below(path, config)
