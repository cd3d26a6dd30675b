"""One reader for each kind of repro. `kind_of` asks them in turn, so the most particular comes first."""

from __future__ import annotations

from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.config.kinds.lit import Lit
from harness.config.kinds.pytest import Pytest
from harness.config.kinds.script import PythonScript
from harness.config.kinds.shell import Shell

KINDS: tuple[Kind, ...] = (Lit(), Shell(), Pytest(), PythonScript())
SUFFIXES = tuple(dict.fromkeys(suffix for kind in KINDS for suffix in kind.suffixes))


def kind_of(path: Path, text: str) -> Kind:
    """A file that no kind claims is a script, since Python runs a file of any name."""
    return next((kind for kind in KINDS if kind.claims(path, text)), KINDS[-1])
