import pytest

from harness.candidates.preamble import preamble_of
from harness.model.repros import Repro


@pytest.mark.parametrize(
    ("text", "preamble"),
    [
        ('"""Words."""\nimport os, a.b as c\nfrom d import e, f\nimport json\n', ("import a.b", "from d import e, f")),
        ("import os\nos.environ['A'] = '1'\nimport a\nos.environ['B'] = '2'\n", ("os.environ['A'] = '1'", "import a")),
        ("import a, os\nos.environ['A'] += '1'\nimport b\n", ("import a",)),
        ("import sys\nsys.path.insert(0, 'x')\nimport a\n", ()),
        ("try:\n    import a\nexcept ImportError:\n    pass\nimport b\n", ()),
        ("import a\n(", ()),
    ],
)
def test_it_ends_before_whatever_might_change_an_import(text, preamble):
    assert preamble_of(Repro("bug", "bug.py", text, "")) == preamble
