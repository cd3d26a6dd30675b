"""The languages that the reducer knows. A new one is a file or a folder with a `Language`, and its name here."""

from __future__ import annotations

from pathlib import PurePosixPath

from harness.reduce.commands import SHELL
from harness.reduce.language import Language
from harness.reduce.mlir.schedule import MLIR
from harness.reduce.python.schedule import PYTHON

LANGUAGES = [PYTHON, MLIR, SHELL]
TEXT = Language("text")  # any other, which is reduced by lines


def language_named(name: str) -> Language:
    return next((language for language in LANGUAGES if language.name == name), TEXT)


def language_of_file(path: str) -> Language:
    suffix = PurePosixPath(path).suffix
    return next((language for language in LANGUAGES if suffix in language.suffixes), TEXT)


def language_of_string(text: str) -> Language:
    return next((language for language in LANGUAGES if language.telltale and language.telltale.search(text)), TEXT)
