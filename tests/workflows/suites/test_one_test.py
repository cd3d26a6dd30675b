import pytest

from harness.model.repros import Repro
from harness.model.suites import Suite
from harness.workflows.suites.one_test import _repro_words

RUN = "python -m pytest -qs --tb=native"


@pytest.mark.parametrize(
    ("after", "files", "folder", "words"),
    [
        ((), ["t/data.bin", "conftest.py"], "", ["app/t/a.py::x", "--file=app/conftest.py"]),
        (("t/a.py::w",), [], "app", ["--run", f"{RUN} t/a.py::w t/a.py::x"]),
        ((), ["mine/ops.py"], "app", ["--run", f"{RUN} t/a.py::x"]),
        ((), ["t/__init__.py"], "app", ["--run", f"{RUN} t/a.py::x", "--file=t/__init__.py"]),
    ],
)
def test_a_test_is_named_as_a_file_only_if_its_folder_is_enough(after, files, folder, words):
    assert _repro_words(Suite(Repro("t", "", "", ""), "app"), "t/a.py::x", after, files) == (folder, words)
