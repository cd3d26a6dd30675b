import pytest

from harness.history.clues import clues_of
from harness.history.repository import Repository
from harness.history.suspects import line_up
from harness.model.commits import Symbols
from harness.model.locations import Location
from harness.model.repros import Repro
from tests.support.histories import History
from tests.support.records import record

REPRO = Repro("bug", "bug.py", "import toy\n# a zero stride\ntoy.run()", "")
CLEAN = record("1", "clean")
SOURCE = "void Folder::foldSlice(int a) {\n  int b;\n  PyGone();\n}\n"
METHOD = "class A:\n    def parse_header(self):\n        x = 1\n"
STACK = (
    "Thread 1\n#0 raise (libc.so.6)\n#1 void ns::Folder<int>::foldSlice(int) (libtoy.so)\n#2 eval_frame (python3.11)"
)
TRACEBACK = 'Traceback (most recent call last):\n  File "<env>/toy/wire.py", line 3, in parse_header\n'


@pytest.fixture(scope="module")
def suspects(tmp_path_factory):
    history = History(tmp_path_factory.mktemp("toy"))
    history.commit("start", {"fold.cpp": SOURCE, "gone.c": SOURCE.replace("Folder::foldSlice", "f"), "wire.py": METHOD})
    history.commit("function", {"fold.cpp": SOURCE.replace("int b", "long b")})
    history.commit("removal", {"gone.c": "void f(int a) {\n  int b;\n}\n"})
    history.commit("method", {"wire.py": METHOD.replace("1", "2")})
    history.commit("pass", {"Input/Torch/Canonicalization.cpp": "int a;\n"})
    history.commit("folder", {"Conversion/TorchToLinalg/Uncategorized.cpp": "int a;\n"})
    history.commit("words\n\nHandle a zero stride.", {"a.c": "int eval_frame;\n"})
    for n in range(12):
        history.commit(f"Fix a toy error in the tensor code, {n}", {"toy/other.c": f"int a{n};\n"})
    first, *_, last = history.write().values()
    repository = Repository(history.folder, "toy")
    ancestry = repository.ancestry([first, last])

    def subjects(symbols=None, passing=CLEAN, repro=REPRO, location=None, **fields):
        clues = clues_of(record("2", "fatal", **fields), passing, repro, symbols, ["toy"], location)
        return [each.subject for each in line_up(repository, ancestry, ancestry.between(first, last), clues).best]

    return subjects


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ({"stack": STACK}, ["function"]),
        ({"stderr": TRACEBACK}, ["method"]),
        ({"symbols": Symbols(removed=("PyGone",))}, ["removal"]),
        ({"symbols": Symbols(added=("PyGone",))}, []),
        ({"last_pass": "toy-torch-canonicalize"}, ["pass"]),
        ({"location": Location(("convert-torch-to-linalg",))}, ["folder"]),
        ({"location": Location(("convert-torch-to-arith",))}, []),
        ({"signature": "error: strides must be positive"}, ["words"]),
        ({"passing": record("1", "error", signature="error: bad stride")}, ["words"]),
        ({"repro": Repro("bug", "bug.py", "x.foldslice(1)", "")}, ["function"]),
        ({"signature": "Fatal error in a toy tensor"}, []),
        ({"signature": "error: zero stride", "stack": STACK}, ["function", "words"]),
    ],
)
def test_each_kind_of_evidence_finds_its_commit_and_none_finds_none(suspects, evidence, expected):
    assert suspects(**evidence) == expected
