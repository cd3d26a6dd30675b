"""Turns the text of an option into a value, or into a message that names the option."""

from __future__ import annotations

import os
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from packaging.requirements import Requirement

from harness.config.fields import check_package, check_python, check_requirement, check_url
from harness.model.errors import BadInput
from harness.sources.locations import as_url
from harness.system.files import local_path
from harness.system.text import parse_size

T = TypeVar("T")


def checked(check: Callable[[str], T]) -> Callable[[str], T]:
    """Has argparse name the option in a check's message."""

    def convert(text: str) -> T:
        try:
            return check(text)
        except BadInput as error:
            raise ArgumentTypeError(str(error)) from None

    return convert


def between(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if least <= kind(text) <= most:
                return kind(text)
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        raise ArgumentTypeError(f"'{text}' is not a {noun} from {least:g} to {most:g}")

    return convert


def _link(text: str) -> str:
    path = local_path(as_url(text))
    if path is None:
        return check_url(text)
    if not path.exists():
        raise BadInput(f"there is no folder {text}.")
    return as_url(text)


def _folder(text: str) -> Path:
    path = Path(text).expanduser()
    if blocker := next((part for part in (path, *path.parents) if os.path.isfile(part)), None):
        raise BadInput(f"{blocker} is a file, not a folder.")
    return path


def check_interpreter(text: str) -> str:
    try:
        python = os.path.expanduser(check_python(text))
    except BadInput:
        if not os.path.exists(text):
            raise
        python = f"./{text}"
    if "/" in python and os.path.isfile(f"{python}/bin/python"):
        return f"{python}/bin/python"  # an environment stands for its interpreter
    if "/" in python and not os.path.isfile(python):
        raise BadInput(f"there is no interpreter {text}.")
    return python


def _extra(text: str) -> str:
    """A requirement, or the absolute path of a project's folder or of a wheel, with any extras after it."""
    location, bracket, features = text.partition("[")
    if "@" in location or not (location.startswith((".", "/", "~")) or "/" in location or location.endswith(".whl")):
        return check_requirement(text)
    path = Path(location).expanduser().resolve()
    is_project = any((path / name).is_file() for name in ("pyproject.toml", "setup.py"))
    if not (is_project or (path.suffix == ".whl" and path.is_file())):
        raise BadInput(f"{location} is neither a wheel nor a folder with a pyproject.toml or a setup.py.")
    return f"{path}{bracket}{features}"


def _package(text: str) -> tuple[str, tuple[str, ...]]:
    """The name and the extras of NAME[extra]."""
    name = check_package(text.partition("[")[0])
    return name, tuple(sorted(Requirement(check_requirement(text)).extras))


PACKAGE = checked(_package)
EXTRA = checked(_extra)
LINK = checked(_link)
FOLDER = checked(_folder)
PYTHON = checked(check_interpreter)
SIZE = checked(parse_size)
SECONDS = between(float, 0.1, 86_400)
