from pathlib import Path

import pytest

from harness.config.readers import form_of


@pytest.mark.parametrize(
    ("name", "text", "form"),
    [
        ("a.MD", "x = 1", "issue"),
        ("a.txt", "It fails:\n```\nimport a\n```\n", "issue"),
        ("a.txt", "```\nimport a\n```\nThat fails.", "issue"),
        ("a.json", '{"cells": [], "nbformat": 4}', "notebook"),
        ("a.py", "```python\nimport a\n```\n", "paste"),
        ("a.py", "    import a\n    a.run()\n", "paste"),
        ("a.txt", "Python 3.11\n>>> import a\n", "paste"),
        ("a.sh", "# to see it\n(venv) me@host:~$ iree-opt a.mlir\n", "paste"),
        ("a.py", "type Pair[T] = tuple[T, T] $\n", None),
        ("a.mlir", "  // RUN: iree-opt %s\n", None),
    ],
)
def test_a_files_form(name, text, form):
    assert form_of(Path(name), text) == form
